// Package detect finds small targets in infrared pictures.
//
// An Engine holds one network for all cameras. Each camera has a Watcher, which measures the camera's
// motion, keeps the background, decides which tiles to look at, and labels their stitched scores once.
package detect

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"log/slog"
	"slices"
	"time"

	"irwatch/detect/blob"
	"irwatch/detect/onnx"
	"irwatch/detect/scene"
)

// network is what a Watcher needs of an onnx.Network.
type network interface {
	Run(*onnx.Tiles) error
	Batch(size image.Point) int
	Close()
}

// Engine is a running network. Any number of goroutines may use it at once.
type Engine struct {
	network network
	Description
}

// Description says what an Engine runs, and how.
type Description struct {
	onnx.Card
	Provider onnx.Provider
	Sliced   bool
	Revisit  time.Duration
}

func (d Description) String() string {
	return fmt.Sprintf("%s %s on %s", d.Name, d.Precision, d.Provider)
}

// Open loads the model. TensorRT keeps its engines under cacheDir, and may take minutes to build the first.
func Open(c Config, cacheDir string, log *slog.Logger) (*Engine, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if cmp.Or(c.Provider, Auto) != Auto {
		return openOn(c, c.Provider, cacheDir)
	}
	var passedOver []any
	var err error
	level := slog.LevelInfo
	for _, provider := range onnx.Providers() {
		var engine *Engine
		if engine, err = openOn(c, provider, cacheDir); err == nil {
			log.Log(context.Background(), level, "chose a provider", append([]any{"detector", engine.String()}, passedOver...)...)
			return engine, nil
		}
		passedOver = append(passedOver, "why_not_"+string(provider), err)
		if offered(provider) {
			level = slog.LevelWarn // it is installed, and has failed
		}
	}
	return nil, err
}

// Providers returns the provider that is named or, for Auto, all that this machine offers.
func Providers(named onnx.Provider) []onnx.Provider {
	if named != Auto {
		return []onnx.Provider{named}
	}
	return slices.DeleteFunc(onnx.Providers(), func(p onnx.Provider) bool { return p != onnx.CPU && !offered(p) })
}

func offered(p onnx.Provider) bool { return onnx.Available(onnx.Options{Provider: p}) == nil }

func openOn(c Config, provider onnx.Provider, cacheDir string) (*Engine, error) {
	options := onnx.Options{Provider: provider, Device: c.Device, Threads: c.Threads, CacheDir: cacheDir}
	if err := onnx.Available(options); err != nil {
		return nil, fmt.Errorf("provider %s: %w", provider, err)
	}
	var loaded *onnx.Network
	model, err := readModel(c, provider)
	if err == nil {
		loaded, err = onnx.Load(model, options)
	}
	if err != nil {
		return nil, fmt.Errorf("model %s on %s: %w", cmp.Or(c.Model, defaultModel), provider, err)
	}
	d := Description{Card: loaded.Card, Provider: provider, Sliced: c.Sliced, Revisit: c.Revisit}
	if d.Revisit == 0 && provider == onnx.CPU {
		d.Revisit = cpuRevisit(d)
	}
	return &Engine{loaded, d}, nil
}

// cpuRevisit gives a heavier network longer to cover the picture, in proportion, within bounds.
func cpuRevisit(d Description) time.Duration {
	// The shortest is five sweeps a second, with room for jitter. More find nothing more on the training clips.
	const gmacPerSecond, shortest, longest = 3, 210 * time.Millisecond, 10 * time.Second
	cost := d.GMAC
	if d.Sliced {
		cost *= 5
	}
	return min(max(time.Duration(cost/gmacPerSecond*float64(time.Second)).Round(100*time.Millisecond), shortest), longest)
}

// Run gives tiles straight to the network.
func (e *Engine) Run(tiles *onnx.Tiles) error { return e.network.Run(tiles) }

// Close frees the network, once nothing is using it.
func (e *Engine) Close() { e.network.Close() }

// Still scores every pixel of one picture, at its own scale alone.
func (e *Engine) Still(picture *image.Gray) (*blob.Map, error) {
	var view scene.Scene
	view.Advance(picture, 0)
	size := view.Size(0)
	scores := new(blob.Map)
	scores.Reset(size.X, size.Y)
	s := scorer{engine: e, scene: &view}
	return scores, s.score(scores, 0, e.wholeTiles(size))
}
