// Package scene remembers what a moving camera has seen: it gives each frame's motion, and the
// background that lay behind the frame over the last few seconds.
package scene

import (
	"image"
	"slices"
	"time"

	"irwatch/detect/motion"
)

// keyEvery is how long a frame serves as the one that others are registered against. Water changes
// in that time and land does not, which is what tells them apart.
const keyEvery = 300 * time.Millisecond

// A picture that cannot be registered, and correlates with the key less than this, is a cut.
const cutBelow = 0.5

// A run of such pictures, with no lull in it, counts as cuts for longestSlew at most.
const lull, longestSlew = time.Second, 3 * time.Second

// The newest key is followed by three older ones, each replaced once it has reached its age here.
var retireAt = [...]time.Duration{800 * time.Millisecond, 1800 * time.Millisecond, 4 * time.Second}

// key is a past frame.
type key struct {
	motion.Key
	pictures []*image.Gray // for each level
	taken    time.Duration
	toNow    motion.Transform
}

// Scene follows one camera. The zero value is ready for use.
type Scene struct {
	pictures []*image.Gray // the current frame at each level
	pyramid  motion.Pyramid
	keys     []*key // newest first
	spare    *key
	size     image.Point
	now      time.Duration
	rows     [len(retireAt)][]uint8
	rim      []int
	// The latest run of pictures that were unlike their keys.
	unlikeFrom, unlikeTo time.Duration
}

// Advance makes a picture the current frame, and returns the motion since the last one.
// The picture must stay unchanged until Remember has returned.
func (s *Scene) Advance(picture *image.Gray, elapsed time.Duration) motion.Step {
	step := motion.Step{Transform: motion.Identity()}
	if size := picture.Rect.Size(); size != s.size {
		step.Cut = len(s.keys) > 0
		*s = Scene{size: size, pictures: newLevels(size)}
	}
	s.now, s.pictures[0] = elapsed, picture
	for level := 1; level < len(s.pictures); level++ {
		reduce(s.pictures[level], s.pictures[level-1])
	}
	s.pyramid.Build(picture)
	if len(s.keys) == 0 {
		return step
	}
	newest := s.keys[0]
	toNow, measured := newest.Find(&s.pyramid, newest.toNow)
	if !measured && newest.Likeness(&s.pyramid, toNow) < cutBelow && s.slewing() {
		s.keys, s.spare, step.Cut = s.keys[:0], newest, true
		return step
	}
	step.Transform, step.Measured = newest.toNow.Inverse().Then(toNow), measured
	for _, k := range s.keys {
		k.toNow = k.toNow.Then(step.Transform)
	}
	return step
}

// slewing records a picture that is unlike its key, and reports whether the camera's motion can be the cause.
// Fog or a blank sky at high gain is all noise, and new in every frame. Nothing is confirmed just after
// a cut, so to go on taking those for cuts would leave the camera blind.
func (s *Scene) slewing() bool {
	if s.now-s.unlikeTo > lull {
		s.unlikeFrom = s.now
	}
	s.unlikeTo = s.now
	return s.now-s.unlikeFrom < longestSlew
}

// Remember ends a frame, and keeps it when a new key is due. The boxes in movers are kept as their
// background instead, so that a target which stops does not fade into the scene.
func (s *Scene) Remember(movers []image.Rectangle) {
	if len(s.keys) > 0 && s.now-s.keys[0].taken < keyEvery && !s.strayed(s.keys[0].toNow) {
		return
	}
	k := s.spare
	if k == nil {
		k = &key{pictures: newLevels(s.size)}
		k.pictures[0] = image.NewGray(image.Rectangle{Max: s.size})
	}
	k.Set(&s.pyramid)
	k.taken, k.toNow = s.now, motion.Identity()
	// Registering the older keys directly removes the drift of a chain of steps.
	for i := 1; i < len(s.keys); i++ {
		older := s.keys[i]
		var found bool
		if older.toNow, found = older.Refine(&s.pyramid, older.toNow); found && i == min(2, len(s.keys)-1) {
			k.Trust(&older.Key, &s.pyramid, older.toNow)
		}
	}
	for level, kept := range k.pictures {
		s.Picture(kept.Pix, kept.Stride, level, kept.Rect)
		for _, box := range movers {
			box = image.Rectangle{box.Min.Div(Scale(level)), box.Max.Div(Scale(level))}.Inset(-1).Intersect(kept.Rect)
			if !box.Empty() {
				s.paintOut(kept, level, box)
			}
		}
	}
	s.keys = slices.Insert(s.keys, 0, k)
	s.retire()
}

// strayed reports whether the camera has moved so far that a key is about to be of no use.
func (s *Scene) strayed(t motion.Transform) bool {
	w, h := float64(s.size.X), float64(s.size.Y)
	x, y := t.Apply(w/2, h/2)
	return max(x-w/2, w/2-x) > w/8 || max(y-h/2, h/2-y) > h/8 || t.Zoom() > 1.1 || t.Zoom() < 0.9
}

// retire drops one key when there are too many: the youngest whose successor can still serve.
func (s *Scene) retire() {
	s.spare = nil
	if len(s.keys) <= len(retireAt)+1 {
		return
	}
	drop := 1
	for drop <= len(retireAt) && s.now-s.keys[drop+1].taken >= retireAt[drop-1] {
		drop++
	}
	s.spare = s.keys[drop]
	s.keys = slices.Delete(s.keys, drop, drop+1)
}
