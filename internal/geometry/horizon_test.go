package geometry

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"irwatch/internal/sim"
	"irwatch/internal/testkit"
)

// Long picks the size of an experiment.
func Long[T any](quick, full T) T {
	if testkit.Long() {
		return full
	}
	return quick
}

// trueHorizon returns the row of the horizon in a column.
func trueHorizon(pose sim.Pose, size image.Point, x float64) float64 {
	a := attitude{size: size, focalPx: pose.FocalPx, down: vector{down: 1}.seenFrom(0, pose.PitchDeg*radians, pose.RollDeg*radians)}
	return a.levelRow(x) + pose.FocalPx*eye(pose.HeightM).dip()
}

func findIn(scene sim.Scene, frame int) (found horizon, errorPx float64) {
	simulator := sim.New(scene)
	picture := simulator.NewPicture()
	truth := simulator.Render(frame, picture)
	found = new(horizonFinder).find(picture)
	return found, found.at(found.meanX) - trueHorizon(truth.Pose, picture.Rect.Size(), found.meanX)
}

func TestHorizonAmongCoasts(t *testing.T) {
	coast := sim.Coast{RangeM: 1500, FromDeg: -40, ToDeg: 40, HeightM: 80, Level: 140, Texture: 8, Buildings: 40, HotSpots: 20, Heat: 60}
	for name, c := range map[string]struct {
		change func(*sim.Scene)
		want   horizonKind
	}{
		"open sea":        {func(*sim.Scene) {}, seaHorizon},
		"steep heel":      {func(s *sim.Scene) { s.Camera.LeanDeg = 20 }, seaHorizon},
		"warm sea":        {func(s *sim.Scene) { s.Sea.Level = 170 }, seaHorizon},
		"headland":        {func(s *sim.Scene) { s.Coast = coast; s.Coast.ToDeg = 2 }, seaHorizon},
		"coast all along": {func(s *sim.Scene) { s.Coast = coast }, shoreline},
		"low, flat coast": {func(s *sim.Scene) { s.Coast = coast; s.Coast.HeightM = 12 }, shoreline},
		"only sea":        {func(s *sim.Scene) { s.Camera.TiltDeg = -14 }, noHorizon},
		"only sky":        {func(s *sim.Scene) { s.Camera.TiltDeg = 14 }, noHorizon},
		"fog":             {func(s *sim.Scene) { s.Sea.Haze, s.Sea.Level = 1, s.Sky.Level-10 }, noHorizon},
	} {
		t.Run(name, func(t *testing.T) {
			scene := sim.Empty(1)
			scene.Width, scene.Height = 320, 256
			c.change(&scene)
			found, errorPx := findIn(scene, 40)
			if found.kind != c.want || found.kind == seaHorizon && math.Abs(errorPx) > 0.5 {
				t.Errorf("found kind %d, %.2f px out; want kind %d", found.kind, errorPx, c.want)
			}
		})
	}
}

func TestHorizonAccuracyInRandomScenes(t *testing.T) {
	var open, foundOpen, coastal, wrong int
	scenes := Long(20, 600)
	for seed := range uint64(scenes) {
		scene := sim.Random(5000+seed, Long(320, 640), Long(256, 512))
		found, errorPx := findIn(scene, 0)
		right := found.kind == seaHorizon && math.Abs(errorPx) < 1.5
		if found.kind == seaHorizon && !right {
			wrong++
			t.Logf("seed %d: %.1f px out", scene.Seed, errorPx)
		}
		if scene.Coast.RangeM > 0 {
			coastal++
		} else if open++; right {
			foundOpen++
		}
	}
	t.Logf("found in %d of %d open-sea scenes; over 1.5 px out in %d of all, %d of which have a coast", foundOpen, open, wrong, coastal)
	if foundOpen < open/Long(4, 2) || wrong > scenes/100 {
		t.Fail()
	}
}

func TestNoiseHasNoHorizon(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		picture := image.NewGray(image.Rect(0, 0, rapid.IntRange(1, 200).Draw(t, "width"), rapid.IntRange(1, 130).Draw(t, "height")))
		random, levels := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 256).Draw(t, "levels")
		for i := range picture.Pix {
			picture.Pix[i] = uint8(random.IntN(levels))
		}
		if found := new(horizonFinder).find(picture); found.kind != noHorizon {
			t.Fatalf("found %+v", found)
		}
	})
}

func BenchmarkHorizon(b *testing.B) {
	simulator := sim.New(sim.Demo())
	picture, finder := simulator.NewPicture(), new(horizonFinder)
	simulator.Render(0, picture)
	b.ReportAllocs()
	for b.Loop() {
		finder.find(picture)
	}
}

func TestHorizonHoldsBesideAHeadlandAndAmongBoats(t *testing.T) {
	const frames = 40
	simulator, finder, found := sim.New(sim.Demo()), new(horizonFinder), 0
	picture := simulator.NewPicture()
	for i := range frames {
		if simulator.Render(173*i, picture); finder.find(picture).kind == seaHorizon {
			found++
		}
	}
	if t.Logf("found in %d of %d frames", found, frames); found < frames*9/10 {
		t.Fail()
	}
}
