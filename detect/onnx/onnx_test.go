package onnx

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"irwatch/detect/models"
)

var plain = Card{Planes: []string{"picture"}, Multiple: 16}

func ExampleLoad() {
	model, _ := models.FS.ReadFile("lookout-s.cpu.onnx")
	network, err := Load(model, Options{Provider: CPU})
	if err != nil {
		panic(err)
	}
	defer network.Close()
	var night Tiles
	night.Resize(network.Card, image.Pt(64, 64), 1)
	err = network.Run(&night)
	fmt.Println(network.Card.Name, "finds a target in the dark:", slices.Max(night.Logits) > 128, err)
	// Output: lookout-s finds a target in the dark: false <nil>
}

func TestCamerasShareBatchesAndGetTheirOwnScores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs, busy atomic.Int32
		b := newBatcher(plain, func(tiles *Tiles) error {
			defer busy.Add(-1)
			if runs.Add(1); busy.Add(1) > gpuLanes || tiles.Count > batchSize(plain) {
				t.Errorf("%d batches at once, one of %d tiles", busy.Load(), tiles.Count)
			}
			time.Sleep(5 * time.Millisecond)
			copy(tiles.Logits, tiles.Planes)
			return nil
		})
		const cameras, frames = 48, 5
		var all sync.WaitGroup
		for camera := range cameras {
			all.Go(func() {
				var tiles Tiles
				for frame := range frames {
					tiles.Resize(plain, image.Pt(16<<(frame%2), 16), 1+camera%2)
					for i := range tiles.Planes {
						tiles.Planes[i] = uint8(camera + frame + i)
					}
					if err := b.run(&tiles); err != nil || !slices.Equal(tiles.Logits, tiles.Planes) {
						t.Errorf("camera %d got another's scores, or %v", camera, err)
					}
				}
			})
		}
		all.Wait()
		if runs.Load() > cameras*frames/3 {
			t.Errorf("%d frames took %d runs", cameras*frames, runs.Load())
		}
	})
}

func TestALoneTileWaitsOnlyForTheDeadlineAndHearsOfFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := errors.New("the GPU fell off the bus")
		b := newBatcher(plain, func(*Tiles) error { return broken })
		began := time.Now()
		if err := b.run(&Tiles{Count: 1}); !errors.Is(err, broken) || time.Since(began) != batchWait {
			t.Errorf("%v after %v", err, time.Since(began))
		}
	})
}

func TestEnginesAreCachedByModelShapeAndGPU(t *testing.T) {
	tiled := plain
	tiled.Tile = 256
	folders := map[string]bool{}
	for _, settings := range []map[string]string{
		tensorRTSettings(Options{}, []byte("a"), plain, "H100"),
		tensorRTSettings(Options{}, []byte("a"), plain, "H100"),
		tensorRTSettings(Options{}, []byte("b"), plain, "H100"),
		tensorRTSettings(Options{}, []byte("a"), tiled, "H100"),
		tensorRTSettings(Options{}, []byte("a"), plain, "Orin"),
		tensorRTSettings(Options{Device: 1}, []byte("a"), plain, "H100"),
	} {
		folders[settings["trt_engine_cache_path"]] = true
	}
	if len(folders) != 5 {
		t.Errorf("five engines have the folders %v", folders)
	}
}

func FuzzCard(f *testing.F) {
	f.Add(`{"format":1,"planes":["picture"],"multiple":16,"margin":16,"stride":2,"threshold":0.5,"peak":0.9}`)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseCard(text); err == nil && (c.Stride < 1 || c.Tile%c.Stride != 0 || (c.Tile > 0 && c.Tile <= 2*c.Margin)) {
			t.Errorf("%+v cannot be tiled", c)
		}
	})
}
