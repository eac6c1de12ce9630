// Package bench measures how fast this machine runs the pipeline, from H.264 to tracks.
package bench

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"irwatch/capture"
	"irwatch/detect"
	"irwatch/detect/onnx"
	"irwatch/internal/progress"
	"irwatch/pipeline"
)

const (
	// load is the share of the measured throughput that cameras may take. The rest is for RTSP, viewers, clips and bursts.
	load = 0.7
	// A GPU is only filled by many cameras at once.
	gpuCameras = 48
	// tileSide is the unit of TilesPerSecond, whatever size the model takes.
	tileSide = 256
)

// Stages are the rows of a Result's latencies, in the order of a frame's path.
var Stages = []string{"decode", "motion", "tiling", "inference", "tracking", "total"}

// Latency is the time that frames spend in a stage.
type Latency struct {
	MeanMS float64 `json:"mean_ms"`
	P50MS  float64 `json:"p50_ms"`
	P99MS  float64 `json:"p99_ms"`
}

// Result is one model's speed on one provider.
type Result struct {
	Model     string        `json:"model"`
	Precision string        `json:"precision"`
	Provider  onnx.Provider `json:"provider"`
	// Stages are measured with one camera; the rest with Streams cameras at once.
	Stages        map[string]Latency `json:"stages"`
	Streams       int                `json:"streams"`
	FPS           float64            `json:"fps"`
	CPUMSPerFrame float64            `json:"cpu_ms_per_frame"`
	ResidentMB    float64            `json:"resident_mb"`
	// Contacts is the most that one frame held.
	Contacts int `json:"contacts"`
	// TilesPerSecond is the network alone, on 256x256 pixels.
	TilesPerSecond float64 `json:"tiles_per_second"`
	Cameras        int     `json:"cameras"`
}

// Options say what to measure with.
type Options struct {
	Clip string
	FPS  float64 // of the cameras to be carried
	// Streams is how many cameras run at once. The default fills the provider.
	Streams int
	// Each of the measurements takes about this long.
	Duration time.Duration
}

// Measure runs an engine on one camera, on many at once, and on bare tiles.
func Measure(ctx context.Context, engine *detect.Engine, o Options) (Result, error) {
	r := Result{Model: engine.Name, Precision: engine.Precision, Provider: engine.Provider, Streams: o.Streams, Stages: map[string]Latency{}}
	if r.Streams == 0 {
		if r.Streams = runtime.GOMAXPROCS(0); engine.Provider != onnx.CPU {
			r.Streams = gpuCameras
		}
	}
	var alone stream
	if err := alone.run(ctx, engine, o); err != nil {
		return r, err
	}
	for i, stage := range Stages {
		r.Stages[stage] = summarise(alone.spent[i])
	}
	r.Contacts = alone.contacts

	streams := make([]stream, r.Streams)
	watch := progress.Start()
	if err := together(r.Streams, func(i int) error { return streams[i].run(ctx, engine, o) }); err != nil {
		return r, err
	}
	frames := 0
	for _, s := range streams {
		frames += len(s.spent[0])
	}
	r.FPS, r.CPUMSPerFrame = watch.Rates(frames)
	r.Cameras = int(load * r.FPS / o.FPS)

	var err error
	if r.ResidentMB, err = residentMB(); err != nil {
		return r, err
	}
	r.TilesPerSecond, err = tileRate(ctx, engine, r.Streams, o.Duration/3)
	return r, err
}

// stream is one camera's frames, unpaced.
type stream struct {
	spent    [6][]time.Duration // for each of Stages
	contacts int
}

func (s *stream) run(ctx context.Context, engine *detect.Engine, o Options) error {
	ctx, cancel := context.WithTimeout(ctx, o.Duration)
	defer cancel()
	for ctx.Err() == nil || len(s.spent[0]) == 0 {
		if err := s.play(ctx, engine, o.Clip); err != nil {
			return err
		}
	}
	return interrupted(ctx)
}

func (s *stream) play(ctx context.Context, engine *detect.Engine, clip string) error {
	recording, err := capture.Open(capture.Config{Source: clip})
	if err != nil {
		return err
	}
	defer recording.Close()
	analyser := pipeline.NewAnalyser(engine, pipeline.DefaultOptions())
	for first := true; first || ctx.Err() == nil; first = false {
		began := time.Now()
		frame, err := recording.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		decoded := time.Since(began)
		result, err := analyser.Step(frame)
		if err != nil {
			return err
		}
		frame.Release()
		spent := result.Spent
		for i, took := range [...]time.Duration{decoded, spent.Motion, spent.Tiling, spent.Inference, spent.Tracking, time.Since(began)} {
			s.spent[i] = append(s.spent[i], took)
		}
		s.contacts = max(s.contacts, len(result.Tracks))
	}
	return nil
}

func tileRate(ctx context.Context, engine *detect.Engine, callers int, duration time.Duration) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	began, counts, side := time.Now(), make([]int, callers), cmp.Or(engine.Tile, tileSide)
	err := together(callers, func(i int) error {
		var tiles onnx.Tiles
		tiles.Resize(engine.Card, image.Pt(side, side), 1)
		for ; ctx.Err() == nil || counts[i] == 0; counts[i]++ {
			if err := engine.Run(&tiles); err != nil {
				return err
			}
		}
		return interrupted(ctx)
	})
	total := 0
	for _, count := range counts {
		total += count
	}
	return float64(total*side*side) / (tileSide * tileSide) / time.Since(began).Seconds(), err
}

// interrupted tells a cancellation from the end of a measurement's time.
func interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return nil
}

func together(count int, job func(i int) error) error {
	var all errgroup.Group
	for i := range count {
		all.Go(func() error { return job(i) })
	}
	return all.Wait()
}

func summarise(times []time.Duration) Latency {
	slices.Sort(times)
	var sum time.Duration
	for _, t := range times {
		sum += t
	}
	ms := func(t time.Duration) float64 { return float64(t.Microseconds()) / 1e3 }
	return Latency{ms(sum / time.Duration(len(times))), ms(times[len(times)/2]), ms(times[len(times)*99/100])}
}

func residentMB() (float64, error) {
	self, err := procfs.Self()
	if err != nil {
		return 0, err
	}
	status, err := self.Stat()
	return float64(status.ResidentMemory()) / 1e6, err
}
