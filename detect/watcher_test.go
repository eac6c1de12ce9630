package detect

import (
	"image"
	"testing"
	"time"

	"irwatch/detect/blob"
)

const period = 40 * time.Millisecond

func look(t *testing.T, w *Watcher, picture *image.Gray, frame int, expected ...blob.Expectation) []blob.Detection {
	t.Helper()
	w.Advance(picture, time.Duration(frame)*period)
	found, _, err := w.Look(expected)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEveryPlaceIsSearchedWithinTheRevisitTime(t *testing.T) {
	const revisit = 400 * time.Millisecond
	engine, network := echoEngine(256, 2, revisit)
	watcher, picture := NewWatcher(engine), image.NewGray(image.Rect(0, 0, 640, 512))
	places := []image.Rectangle{image.Rect(2, 2, 5, 5), image.Rect(300, 300, 303, 303), image.Rect(630, 500, 633, 503)}
	seen := make([]int, len(places))
	for _, place := range places {
		paint(picture, place, 200)
	}
	const frames = 40
	for frame := range frames {
		found := look(t, watcher, picture, frame)
		for i, place := range places {
			hit := false
			for _, d := range found {
				hit = hit || d.Box() == place
			}
			if hit != watcher.Looked(place) {
				t.Fatalf("frame %d: found %v is %v, but Looked disagrees", frame, place, hit)
			}
			if hit {
				seen[i] = frame
			}
			if time.Duration(frame-seen[i])*period > revisit {
				t.Fatalf("%v was last searched in frame %d of %d", place, seen[i], frame)
			}
		}
	}
	if network.tiles > 2*frames {
		t.Errorf("%d frames took %d tiles", frames, network.tiles)
	}
}

func TestAContactIsFollowedInEveryFrame(t *testing.T) {
	engine, _ := echoEngine(0, 2, time.Second)
	watcher := NewWatcher(engine)
	for frame := range 20 {
		picture, box := image.NewGray(image.Rect(0, 0, 320, 256)), image.Rect(0, 0, 4, 3).Add(image.Pt(16*frame, 13*frame))
		paint(picture, box, 200)
		if found := look(t, watcher, picture, frame, blob.Expectation{Box: box.Add(image.Pt(3, -2)), Contact: true}); len(found) != 1 || found[0].Box() != box {
			t.Fatalf("frame %d: %v gave %+v", frame, box, found)
		}
	}
}

func TestTheDetectionsOfANearBoatAreOne(t *testing.T) {
	engine, _ := echoEngine(0, 2, 0)
	picture := image.NewGray(image.Rect(0, 0, 320, 256))
	paint(picture, image.Rect(100, 100, 200, 120), 250)
	paint(picture, image.Rect(150, 100, 151, 120), 0) // parts it at the finest scale only
	paint(picture, image.Rect(20, 20, 28, 28), 250)
	found := look(t, NewWatcher(engine), picture, 0)
	if len(found) != 2 || found[0].W != 8 || found[1].Box() != image.Rect(100, 100, 200, 120) {
		t.Fatalf("got %+v", found)
	}
}

func TestASweepIsSpreadOverFramesAndStillSeesANearBoatWhole(t *testing.T) {
	engine, network := echoEngine(0, 2, 5*period)
	watcher, picture := NewWatcher(engine), image.NewGray(image.Rect(0, 0, 640, 512))
	boat := image.Rect(100, 168, 200, 188) // across the first seam
	paint(picture, boat, 250)
	paint(picture, image.Rect(150, 168, 151, 188), 0)
	sightings := 0
	for frame := range 20 {
		before := network.pixels
		found := look(t, watcher, picture, frame)
		if spent := network.pixels - before; spent > 640*512/2 {
			t.Errorf("frame %d took %d pixels", frame, spent)
		}
		if len(found) > 1 || (len(found) == 1 && found[0].Box() != boat) {
			t.Errorf("frame %d gave %+v", frame, found)
		}
		sightings += len(found)
	}
	if sightings < 4 {
		t.Errorf("four sweeps saw it %d times", sightings)
	}
}

func TestIgnoredTilesAreSkipped(t *testing.T) {
	engine, network := echoEngine(256, 2, 0)
	watcher := NewWatcher(engine)
	watcher.Ignored = func(box image.Rectangle) bool { return box.Max.Y <= 240 }
	look(t, watcher, image.NewGray(image.Rect(0, 0, 640, 512)), 0)
	if network.tiles != 6+1 {
		t.Errorf("ran %d tiles, not the two lower rows and the coarse scale", network.tiles)
	}
	// A track where nobody looks is never missed, and so never ends.
	for _, box := range []image.Rectangle{image.Rect(100, 100, 104, 104), image.Rect(238, 300, 242, 304)} {
		if !watcher.Looked(box) {
			t.Errorf("%v, under the mask or on a seam beside it, does not count as searched", box)
		}
	}
}

func TestDetectionsAreBoundedAndTheStrongestStay(t *testing.T) {
	engine, _ := echoEngine(0, 2, 0)
	picture := image.NewGray(image.Rect(0, 0, 320, 256))
	for i := range 80 * 64 {
		picture.Pix[i/80*4*320+i%80*4] = 140
	}
	picture.Pix[252*320+316] = 220
	if found := look(t, NewWatcher(engine), picture, 0); len(found) != MaxDetections || found[0].Left != 316 {
		t.Errorf("%d detections, the first %+v", len(found), found[0])
	}
}
