package track_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"irwatch/detect/blob"
	"irwatch/detect/motion"
	"irwatch/track"
)

var still = motion.Step{Transform: motion.Identity(), Measured: true}

// watch feeds a tracker, and remembers each id's last place.
type watch struct {
	*track.Tracker
	size   image.Point
	places map[int]image.Point
	random *rand.Rand
}

func newWatch() *watch {
	tracker := track.New(track.Options{Sensitivity: track.DefaultSensitivity, Peak: 0.5})
	return &watch{tracker, image.Pt(640, 512), map[int]image.Point{}, rand.New(rand.NewPCG(1, 1))}
}

func (w *watch) spot(x, y, score float64) blob.Detection {
	return blob.Detection{X: x + 0.4*w.random.NormFloat64(), Y: y + 0.4*w.random.NormFloat64(), W: 3, H: 3, Area: 7, Score: score}
}

func (w *watch) frame(seconds float64, camera motion.Step, detections ...blob.Detection) []track.Track {
	w.Predict(time.Duration(seconds*float64(time.Second)), w.size, camera)
	contacts := w.Update(detections, func(image.Rectangle) bool { return true })
	for _, c := range contacts {
		w.places[c.ID] = image.Pt(int(c.X), int(c.Y))
	}
	return contacts
}

func Example() {
	tracker := track.New(track.Options{Sensitivity: track.DefaultSensitivity, Peak: 0.5})
	var contacts []track.Track
	for frame := range 25 {
		tracker.Predict(time.Duration(frame)*40*time.Millisecond, image.Pt(640, 512), motion.Step{Transform: motion.Identity()})
		boat := blob.Detection{X: float64(100 + frame), Y: 200, W: 4, H: 2, Score: 0.9}
		contacts = tracker.Update([]blob.Detection{boat}, func(image.Rectangle) bool { return true })
	}
	fmt.Printf("contact %d is %s, at %.0f pixels a second\n", contacts[0].ID, contacts[0].State, contacts[0].VX)
	// Output: contact 1 is confirmed, at 25 pixels a second
}

func TestStrongTargetsConfirmSoonerThanFaintOnes(t *testing.T) {
	frames := func(score float64) int {
		w := newWatch()
		for frame := range 200 {
			if len(w.frame(float64(frame)/25, still, w.spot(100+float64(frame), 100, score))) > 0 {
				return frame + 1
			}
		}
		return math.MaxInt
	}
	if strong, faint, noise := frames(0.99), frames(0.6), frames(0.1); strong > 6 || faint <= strong || faint > 75 || noise != math.MaxInt {
		t.Errorf("confirmed after %d, %d and %d frames", strong, faint, noise)
	}
}

func TestAFaintTargetIsFoundAmongFalseDetectionsAsStrong(t *testing.T) {
	w := newWatch()
	for frame := range 500 {
		var detections []blob.Detection
		for range 20 {
			detections = append(detections, w.spot(640*w.random.Float64(), 512*w.random.Float64(), 0.1+0.7*w.random.Float64()))
		}
		if w.random.Float64() < 0.85 {
			detections = append(detections, w.spot(50+float64(frame), 300, 0.5+0.3*w.random.Float64()))
		}
		w.frame(float64(frame)/25, still, detections...)
	}
	if len(w.places) != 1 || !w.places[1].In(image.Rect(545, 297, 553, 303)) {
		t.Errorf("contacts ended at %v", w.places)
	}
}

func TestIDsSurviveACrossingAtAnyRate(t *testing.T) {
	for _, fps := range []float64{9, 25, 60} {
		w := newWatch()
		for frame := range int(8 * fps) {
			seconds := float64(frame) / fps
			if frame > 20 && w.random.Float64() < 0.2 {
				continue // dropped
			}
			left, right := 200+20*seconds, 360-20*seconds
			both := []blob.Detection{w.spot(left, 100, 0.99), w.spot(right, 101, 0.95)}
			if math.Abs(left-right) < 5 {
				both = []blob.Detection{w.spot(280, 100.5, 0.99)} // they merge
			}
			w.frame(seconds, still, both...)
		}
		if len(w.places) != 2 || w.places[1].X < 350 || w.places[2].X > 210 {
			t.Errorf("%v fps: contacts ended at %v", fps, w.places)
		}
	}
}

func TestIDsSurviveAFreezeDuringWhichTheShipRolled(t *testing.T) {
	w := newWatch()
	for frame := range 200 {
		seconds, camera, y := float64(frame)/25, still, 100.0
		switch {
		case frame >= 50 && frame < 125:
			continue
		case frame == 125:
			camera.Y = 40
		}
		if frame >= 125 {
			y += 40
		}
		w.frame(seconds, camera, w.spot(100+15*seconds, y, 0.95))
	}
	if len(w.places) != 1 {
		t.Errorf("contacts ended at %v", w.places)
	}
}

func TestTheCamerasMotionIsNotTheTargets(t *testing.T) {
	w, x := newWatch(), 300.0
	var contacts []track.Track
	for frame := range 100 {
		camera := still
		camera.X = 30 * w.random.NormFloat64() * float64(frame%2)
		camera.X += (300 - x) / 2
		x += camera.X
		contacts = w.frame(float64(frame)/25, camera, w.spot(x, 100, 0.95))
	}
	if len(w.places) != 1 || math.Abs(contacts[0].VX) > 4 {
		t.Errorf("%d ids, and %+v", len(w.places), contacts)
	}
}

func TestALostContactCoastsAndThenEnds(t *testing.T) {
	w := newWatch()
	var states []track.State
	for frame := range 400 {
		var seen []blob.Detection
		if frame < 200 {
			seen = append(seen, w.spot(100, 100, 0.95))
		}
		state := track.State("none")
		if contacts := w.frame(float64(frame)/25, still, seen...); len(contacts) > 0 {
			state = contacts[0].State
		}
		if len(states) == 0 || states[len(states)-1] != state {
			states = append(states, state)
		}
	}
	if got := fmt.Sprint(states); got != "[none confirmed coasting none]" {
		t.Error(got)
	}
}

func TestAContactDoesNotLiveOnForEverOnAFaintSpeck(t *testing.T) {
	w := newWatch()
	var contacts []track.Track
	for frame := range 250 {
		contacts = w.frame(float64(frame)/25, still, w.spot(100, 100, max(0.99-float64(frame)/50, 0.06)))
	}
	if len(w.places) != 1 || len(contacts) != 0 {
		t.Errorf("%d ids, and in the end %+v", len(w.places), contacts)
	}
}

func TestAFlawOfTheSensorIsNoContactButASteadyBearingIs(t *testing.T) {
	for want, camera := range []motion.Transform{{A: 1, Y: 0.5}, {A: 1, X: 0.5}} {
		w := newWatch()
		for frame := range 150 {
			w.frame(float64(frame)/25, motion.Step{Transform: camera, Measured: true}, blob.Detection{X: 100, Y: 100, W: 2, H: 2, Score: 0.7})
		}
		if len(w.places) != want {
			t.Errorf("%+v: %d contacts", camera, len(w.places))
		}
	}
}

func TestASlewRaisesNoBurstOfContacts(t *testing.T) {
	w := newWatch()
	for frame := range 60 {
		var junk []blob.Detection
		for i := range 30 {
			if frame < 30 {
				junk = append(junk, w.spot(float64(20*i), float64(frame/10*100+i), 0.99))
			}
		}
		w.frame(float64(frame)/25, motion.Step{Transform: motion.Identity(), Cut: frame%10 == 0 && frame < 30}, junk...)
	}
	if len(w.places) != 0 {
		t.Errorf("%d contacts", len(w.places))
	}
}

func BenchmarkTargets(b *testing.B) {
	for _, count := range []int{1, 10, 100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			w, detections := newWatch(), make([]blob.Detection, count)
			for frame := 0; b.Loop(); frame++ {
				for i := range detections {
					detections[i] = w.spot(float64(16*(i%38)+16), float64(16*(i/38)+16), 0.95)
				}
				w.Predict(time.Duration(frame)*40*time.Millisecond, w.size, still)
				w.Update(detections, func(image.Rectangle) bool { return true })
			}
		})
	}
}

func TestAFloodOfSpecksLeavesRoomForABoat(t *testing.T) {
	w := newWatch()
	w.size = image.Pt(4096, 3072)
	var specks []blob.Detection
	for i := range 4000 {
		specks = append(specks, w.spot(float64(20+i%100*40), float64(1000+i/100*40), 0.05))
	}
	w.frame(0, still, specks...)
	var contacts []track.Track
	for frame := 1; frame < 6; frame++ {
		w.Predict(time.Duration(frame)*time.Second/5, w.size, still)
		contacts = w.Update([]blob.Detection{w.spot(100+float64(frame), 100, 0.99)}, func(box image.Rectangle) bool { return box.Max.Y < 500 })
	}
	if len(contacts) != 1 {
		t.Errorf("the contacts are %+v", contacts)
	}
}

func TestWhatAppearsAndStaysPutWaitsButIsNeverDismissed(t *testing.T) {
	const appearsS = 5
	delayS := func(x, speed, score float64) float64 {
		w := newWatch()
		w.frame(0, still)
		for frame := range 250 {
			since := float64(frame) / 25
			if len(w.frame(appearsS+since, still, w.spot(x, 100+speed*since, score))) > 0 {
				return since
			}
		}
		return math.Inf(1)
	}
	for name, c := range map[string]struct{ x, speed, score, earliestS, latestS float64 }{
		"a speck outlasts glint":        {100, 0, 0.97, 2.5, 3.5},
		"a moving one need not":         {100, 30, 0.97, 0, 1},
		"unless it hugs the edge":       {4, 30, 0.97, 2.5, 3.5},
		"and a very clear one need not": {4, 0, 0.999, 0, 0.3},
	} {
		if got := delayS(c.x, c.speed, c.score); got < c.earliestS || got > c.latestS {
			t.Errorf("%s: confirmed after %v s", name, got)
		}
	}
}

func TestAClearContactKeepsItsIDThroughAJerkThatWasNotMeasured(t *testing.T) {
	for score, ids := range map[float64]int{0.999: 1, 0.9: 2} {
		w := newWatch()
		for frame := range 200 {
			w.frame(float64(frame)/25, still, w.spot(100+float64(frame/100*90), 100, score))
		}
		if len(w.places) != ids {
			t.Errorf("at a score of %v the contacts were %v", score, w.places)
		}
	}
}
