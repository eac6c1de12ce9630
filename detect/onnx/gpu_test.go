package onnx

import (
	"errors"
	"image"
	"io/fs"
	"slices"
	"testing"

	ort "github.com/yalue/onnxruntime_go"

	"irwatch/detect/models"
)

func TestASessionKeepsToItsShapeWhileThereIsRoom(t *testing.T) {
	var full error
	var last []shape // by session
	s := sessions[int]{open: func() (int, error) {
		if full != nil {
			return 0, full
		}
		last = append(last, shape{})
		return len(last) - 1, nil
	}}
	changes := 0
	run := func(count int) error {
		return s.use(shape{count: count}, func(session int) error {
			if last[session].count != count {
				changes, last[session].count = changes+1, count
			}
			return nil
		})
	}
	full = errors.New("out of memory")
	if err := run(1); !errors.Is(err, full) {
		t.Fatal(err)
	}
	full = nil
	// Two shapes recur among a hundred that come once.
	for rare := range 100 {
		if err := errors.Join(run(1), run(2), run(3+rare)); err != nil {
			t.Fatal(err)
		}
	}
	if changes != 102 || len(last) != mostSessions {
		t.Errorf("%d sessions changed shape %d times", len(last), changes)
	}
}

// spotted returns tiles of sky, each with a target in another place.
func spotted(card Card, count int) *Tiles {
	const side = 256
	tiles := new(Tiles)
	tiles.Resize(card, image.Pt(side, side), count)
	for i := range tiles.Planes {
		plane, at := i/(side*side), image.Pt(i%side, i/side%side)
		target := image.Rect(30, 40, 34, 43).Add(image.Pt(27, 19).Mul(plane / len(card.Planes)))
		if tiles.Planes[i] = uint8(60 + at.Y/8); at.In(target) && plane%len(card.Planes) == 0 {
			tiles.Planes[i] += 90
		}
	}
	return tiles
}

func load(t *testing.T, model []byte, provider Provider) *Network {
	t.Helper()
	network, err := Load(model, Options{Provider: provider})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(network.Close)
	return network
}

func TestABatchInPartsScoresAsAWhole(t *testing.T) {
	model, _ := models.FS.ReadFile("lookout-s-video.cpu.onnx")
	cpu := load(t, model, CPU)
	parted := &Network{Card: cpu.Card, provider: CUDA}
	parted.gpu.open = func() (*ort.DynamicAdvancedSession, error) {
		return openSession(model, Options{Provider: CPU}, cpu.Card)
	}
	defer parted.Close()
	want, got := spotted(cpu.Card, 7), spotted(cpu.Card, 7)
	if err := errors.Join(cpu.Run(want), parted.runOnGPU(got)); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Logits, want.Logits) || slices.Max(got.Logits) <= 128 || parted.gpu.opened != 3 {
		t.Errorf("the scores differ or are blank, or 4, 2 and 1 tiles took %d sessions", parted.gpu.opened)
	}
}

func TestGPUAgreesOnEveryModelAndLeavesNothingToTheCPU(t *testing.T) {
	cuda := Options{Provider: CUDA}
	if err := Available(cuda); err != nil {
		t.Skip(err)
	}
	names, _ := fs.Glob(models.FS, "*.gpu.onnx")
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			model, _ := models.FS.ReadFile(name)
			cpu, gpu := load(t, model, CPU), load(t, model, CUDA)
			want, got := spotted(cpu.Card, 3), spotted(cpu.Card, 3)
			if err := errors.Join(cpu.Run(want), gpu.Run(got)); err != nil {
				t.Fatal(err)
			}
			worst := 0
			for i, logit := range want.Logits {
				worst = max(worst, int(max(logit, got.Logits[i])-min(logit, got.Logits[i])))
			}
			if t.Logf("the logits differ by at most %d eighths", worst); worst > 4 || slices.Max(got.Logits) <= 128 {
				t.Error("that is too much, or no target was found")
			}

			options, err := sessionOptions(cuda, model, gpu.Card)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = options.Destroy() }()
			if err := options.AddSessionConfigEntry("session.disable_cpu_ep_fallback", "1"); err != nil {
				t.Fatal(err)
			}
			strict, err := ort.NewDynamicAdvancedSessionWithONNXData(model, []string{inputName}, []string{outputName}, options)
			if err != nil {
				t.Fatal(err)
			}
			_ = strict.Destroy()
		})
	}
}
