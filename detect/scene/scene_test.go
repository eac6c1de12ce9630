package scene_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"irwatch/detect/scene"
	"irwatch/internal/sim"
)

const width, height, period = 200, 128, 100 * time.Millisecond

// shot is a textured scene after a pan, with a hot square at a place in the scene.
func shot(pan int, target image.Rectangle) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		at := image.Pt(i%width+pan, i/width)
		x, y := float64(at.X), float64(at.Y)
		picture.Pix[i] = uint8(100 + 30*math.Sin(x/17+2*math.Sin(y/23)) + 20*math.Sin(x/3.1)*math.Sin(y/2.7+x/29))
		if at.In(target) {
			picture.Pix[i] = 250
		}
	}
	return picture
}

func square(x int) image.Rectangle { return image.Rect(x, 60, x+4, 64) }

// standing counts the pixels that differ much from their background.
func standing(s *scene.Scene, picture *image.Gray) (count int) {
	background := make([]uint8, len(picture.Pix))
	s.Background(background, width, 0, picture.Rect)
	for i, v := range picture.Pix {
		if math.Abs(float64(v)-float64(background[i])) > 15 {
			count++
		}
	}
	return count
}

func Example() {
	var s scene.Scene
	for frame := range 30 {
		picture := shot(2*frame, square(40+5*frame))
		step := s.Advance(picture, time.Duration(frame)*period)
		if frame == 29 {
			fmt.Printf("the scene moved by %.1f px, and %d px are not background\n", step.X, standing(&s, picture))
		}
		s.Remember(nil)
	}
	// Output: the scene moved by -2.0 px, and 16 px are not background
}

func TestAMoverThatStopsDoesNotFade(t *testing.T) {
	for want, protected := range map[int]bool{0: false, 16: true} {
		var s scene.Scene
		for frame := range 100 {
			target := square(20 + 6*min(frame, 20))
			picture := shot(0, target)
			s.Advance(picture, time.Duration(frame)*period)
			if frame == 99 && standing(&s, picture) != want {
				t.Errorf("protected %v: %d pixels stand out after 8 s", protected, standing(&s, picture))
			}
			if protected && frame > 15 {
				s.Remember([]image.Rectangle{target})
			} else {
				s.Remember(nil)
			}
		}
	}
}

func TestTheGroundUnderAMoverFollowsTheCamerasGain(t *testing.T) {
	var s scene.Scene
	for frame := range 200 {
		picture := shot(0, image.Rectangle{})
		for i := range picture.Pix {
			picture.Pix[i] += uint8(frame / 4)
		}
		s.Advance(picture, time.Duration(frame)*period)
		if count := standing(&s, picture); count > 0 {
			t.Fatalf("%d pixels of a box that holds nothing stand out in frame %d", count, frame)
		}
		s.Remember([]image.Rectangle{square(100)})
	}
}

func TestACutForgetsTheBackground(t *testing.T) {
	var s scene.Scene
	s.Advance(shot(0, image.Rectangle{}), 0)
	s.Remember(nil)
	other := image.NewGray(image.Rect(0, 0, width, height))
	for i := range other.Pix {
		other.Pix[i] = uint8(i / width * 2)
	}
	if step := s.Advance(other, period); !step.Cut || standing(&s, other) != 0 {
		t.Errorf("%+v, with %d pixels standing out", step, standing(&s, other))
	}
}

func TestAPictureOfNoiseIsNotACutForEver(t *testing.T) {
	var s scene.Scene
	picture, random := image.NewGray(image.Rect(0, 0, 160, 120)), rand.New(rand.NewPCG(1, 1))
	var lastCut time.Duration
	for now := time.Duration(0); now < 6*time.Second; now += time.Second / 9 {
		for i := range picture.Pix {
			picture.Pix[i] = uint8(128 + 8*random.NormFloat64())
		}
		if s.Advance(picture, now).Cut {
			lastCut = now
		}
		s.Remember(nil)
	}
	if lastCut > 3*time.Second {
		t.Errorf("the last cut came after %v", lastCut)
	}
}

func TestAThinCoastOutweighsTheSea(t *testing.T) {
	view := sim.Demo()
	view.Width, view.Height, view.FPS, view.Targets = 320, 256, 10, nil
	view.Camera.RollDeg, view.Camera.PitchDeg, view.Camera.YawDeg, view.Sky.Cloud, view.Coast.ToDeg = 0, 0, 0, 0, 26
	sea := sim.New(view)
	var s scene.Scene
	picture, x, y := sea.NewPicture(), 40.0, 90.0
	for frame := range 70 {
		elapsed := sea.Render(frame, picture).Elapsed
		if step := s.Advance(picture, elapsed); frame >= 20 {
			x, y = step.Apply(x, y)
		}
		s.Remember(nil)
	}
	if math.Hypot(x-40, y-90) > 1 {
		t.Errorf("in 5 s a still camera's coast drifted by %.2f, %.2f", x-40, y-90)
	}
}

func TestAnySizeWorks(t *testing.T) {
	var s scene.Scene
	for i, size := range []image.Point{{1, 1}, {3, 500}, {500, 3}, {17, 9}, {701, 333}} {
		for frame := range 3 {
			picture := image.NewGray(image.Rectangle{Max: size})
			if step := s.Advance(picture, time.Duration(3*i+frame)*time.Second); step.Cut != (frame == 0 && i > 0) {
				t.Errorf("%v, frame %d: %+v", size, frame, step)
			}
			s.Remember([]image.Rectangle{image.Rect(-5, -5, 900, 2)})
		}
	}
}

func TestTheBackgroundOfAStillSceneIsThePicture(t *testing.T) {
	var s scene.Scene
	picture := shot(0, square(50))
	for frame := range 20 {
		s.Advance(picture, time.Duration(frame)*period)
		s.Remember(nil)
	}
	for _, box := range []image.Rectangle{picture.Rect, image.Rect(47, 57, 58, 66), image.Rect(190, 0, 200, 3)} {
		got, want := make([]uint8, box.Dx()*box.Dy()), make([]uint8, box.Dx()*box.Dy())
		s.Background(got, box.Dx(), 0, box)
		if s.Picture(want, box.Dx(), 0, box); !slices.Equal(got, want) {
			t.Errorf("%v differs", box)
		}
	}
}
