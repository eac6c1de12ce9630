package detect

import (
	"image"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"irwatch/detect/blob"
	"irwatch/detect/onnx"
	"irwatch/internal/testkit"
)

// echo is a network whose logit is the pixel. It counts the tiles and pixels that it is given.
type echo struct {
	card          onnx.Card
	tiles, pixels int
}

func (e *echo) Batch(image.Point) int { return 4 }
func (e *echo) Close()                {}

func (e *echo) Run(t *onnx.Tiles) error {
	e.tiles += t.Count
	w, pixels, s := t.Size.X, t.Size.X*t.Size.Y, e.card.Stride
	e.pixels += t.Count * pixels
	clear(t.Logits)
	for n := range t.Count {
		for i, v := range t.Planes[n*len(e.card.Planes)*pixels:][:pixels] {
			if x, y := i%w, i/w; v > 0 {
				t.Logits[n*pixels+(y/s*(w/s)+x/s)*s*s+y%s*s+x%s] = v
			}
		}
	}
	return nil
}

func echoEngine(tile, stride int, revisit time.Duration) (*Engine, *echo) {
	network := &echo{card: onnx.Card{Planes: []string{"picture"}, Tile: tile, Multiple: 16, Margin: 16, Stride: stride, Threshold: 0.5, Peak: 0.5}}
	return &Engine{network, Description{Card: network.card, Revisit: revisit}}, network
}

func paint(picture *image.Gray, box image.Rectangle, grey uint8) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			picture.Pix[y*picture.Stride+x] = grey
		}
	}
}

func stillDetections(t rapid.TB, engine *Engine, picture *image.Gray) []blob.Detection {
	scores, err := engine.Still(picture)
	if err != nil {
		t.Fatal(err)
	}
	return scores.Label(nil, engine.Threshold, engine.Threshold)
}

func TestCoresDivideEveryPicture(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		engine, _ := echoEngine(rapid.SampledFrom([]int{0, 256}).Draw(t, "tile"), 2, period*time.Duration(rapid.IntRange(0, 1).Draw(t, "revisit")))
		size := image.Pt(rapid.IntRange(1, 4096).Draw(t, "w"), rapid.IntRange(1, 3072).Draw(t, "h"))
		tiles, covered := engine.sweepTiles(size), 0
		for i, a := range tiles {
			covered += area(a.core)
			inner := a.core.Inset(-engine.Margin).Intersect(image.Rectangle{Max: size})
			if !inner.In(a.box) || a.box.Size() != tiles[0].box.Size() || a.box.Dx()%16+a.box.Dy()%16 != 0 || max(a.box.Dx(), a.box.Dy()) > onnx.LongestSide {
				t.Fatalf("tile %v lacks its margin or has a wrong shape", a)
			}
			if slices.ContainsFunc(tiles[:i], func(b tile) bool { return a.core.Overlaps(b.core) }) {
				t.Fatalf("core %v overlaps another", a.core)
			}
		}
		if covered != size.X*size.Y || (engine.Tile == 0 && engine.Revisit == 0 && max(size.X, size.Y) <= onnx.LongestSide && len(tiles) != 1) {
			t.Fatalf("%d tiles cover %d pixels of %v", len(tiles), covered, size)
		}
	})
}

func TestATargetIsOneDetectionWhereverTheSeamsLie(t *testing.T) {
	check := func(t rapid.TB, engine *Engine, size, corner image.Point, side int) {
		box := image.Rect(0, 0, side, side).Add(image.Pt(min(max(corner.X, 0), size.X-side), min(max(corner.Y, 0), size.Y-side)))
		picture := image.NewGray(image.Rectangle{Max: size})
		paint(picture, box, 200)
		found := stillDetections(t, engine, picture)
		x, y := float64(box.Min.X+box.Max.X)/2, float64(box.Min.Y+box.Max.Y)/2
		if len(found) != 1 || found[0].Box() != box || math.Hypot(found[0].X-x, found[0].Y-y) > 1e-6 {
			t.Fatalf("a target at %v in %v gave %+v", box, size, found)
		}
	}
	engine, _ := echoEngine(0, 2, 0)
	for _, size := range []image.Point{{80, 60}, {4096, 3072}} {
		check(t, engine, size, engine.wholeTiles(size)[0].core.Max.Sub(image.Pt(2, 2)), 5)
	}
	rapid.Check(t, func(t *rapid.T) {
		engine, _ := echoEngine(rapid.SampledFrom([]int{0, 256}).Draw(t, "tile"), rapid.IntRange(1, 2).Draw(t, "stride"), 0)
		size := image.Pt(rapid.IntRange(80, 4096).Draw(t, "w"), rapid.IntRange(60, 3072).Draw(t, "h"))
		// Every width and every height is drawn, but not the largest of both at once, which would take minutes.
		if size.X*size.Y > 500_000 && rapid.Bool().Draw(t, "wide") {
			size.Y = 500_000 / size.X
		} else {
			size.X = min(size.X, 500_000/size.Y)
		}
		seam := rapid.SampledFrom(engine.wholeTiles(size)).Draw(t, "tile").core.Max
		offset := image.Pt(rapid.IntRange(-12, 3).Draw(t, "dx"), rapid.IntRange(-12, 3).Draw(t, "dy"))
		check(t, engine, size, seam.Add(offset), rapid.IntRange(1, 20).Draw(t, "side"))
	})
}

func TestTheRealNetworkPlacesATargetAlikeAcrossASeam(t *testing.T) {
	for _, sliced := range []bool{false, true} {
		engine, err := Open(Config{Provider: onnx.CPU, SingleFrame: true, Sliced: sliced}, t.TempDir(), testkit.Logger(t))
		if err != nil {
			t.Fatal(err)
		}
		size := image.Pt(800, 60)
		seam := engine.wholeTiles(size)[0].core.Max.X
		for left := seam - 21; left <= seam+18; left += 3 {
			picture := image.NewGray(image.Rectangle{Max: size})
			paint(picture, picture.Rect, 80)
			paint(picture, image.Rect(left, 28, left+4, 32), 180)
			found := stillDetections(t, engine, picture)
			if len(found) != 1 || math.Hypot(found[0].X-float64(left+2), found[0].Y-30) > 0.75 {
				t.Errorf("sliced %v: a target at %d, by the seam at %d, gave %+v", sliced, left+2, seam, found)
			}
		}
		engine.Close()
	}
}
