package detect

import (
	"image"
	"math"
	"slices"
	"time"
)

// longestStep bounds the work of one frame: a heavy network that has fallen behind does not try to catch up.
const longestStep = 250 * time.Millisecond

// schedule decides which tiles of one level to look at in each frame. It sweeps them in turn, each
// within the revisit time, and between its turns looks only where targets are expected.
type schedule struct {
	size  image.Point
	tiles []tile
	next  int
	// owed counts the tiles whose turn has come.
	owed float64

	swept, windows []tile // of this frame
}

func newSchedule(d Description, size image.Point) schedule {
	return schedule{size: size, tiles: d.sweepTiles(size), owed: 1}
}

// sweep picks the tiles that could not wait for the next frame, which is taken to come after another dt.
func (s *schedule) sweep(dt, revisit time.Duration) {
	count := float64(len(s.tiles))
	frames := max(math.Floor(revisit.Seconds()/min(max(dt, time.Millisecond), longestStep).Seconds()), 1)
	s.owed = min(s.owed+count/frames, count)
	s.swept, s.windows = s.swept[:0], s.windows[:0]
	for ; s.owed > 0.999; s.owed-- {
		s.swept = append(s.swept, s.tiles[s.next])
		s.next = (s.next + 1) % len(s.tiles)
	}
}

// follow adds a window around a box, unless it is being looked at anyway. Once windows would cost more
// than the rest of the sweep, the whole level is swept instead.
func (s *schedule) follow(d Description, box image.Rectangle) {
	box = box.Intersect(image.Rectangle{Max: s.size})
	if box.Empty() || s.covers(box) {
		return
	}
	window := d.window(s.size, middle(box))
	s.windows = append(s.windows, window)
	// The box has slack, of which rounding may take two pixels.
	if !box.Inset(2).In(window.core) || len(s.windows)*area(window.box) >= (len(s.tiles)-len(s.swept))*area(s.tiles[0].box) {
		s.swept, s.windows, s.owed = append(s.swept[:0], s.tiles...), s.windows[:0], 0
	}
}

// covers reports whether the whole of a box gets scores in this frame.
func (s *schedule) covers(box image.Rectangle) bool {
	holds := func(t tile) bool { return box.In(t.core) }
	return len(s.swept) == len(s.tiles) || slices.ContainsFunc(s.swept, holds) || slices.ContainsFunc(s.windows, holds)
}

// sweeps reports whether a point is in one of this frame's swept tiles.
func (s *schedule) sweeps(at image.Point) bool { return slices.ContainsFunc(s.swept, holding(at)) }

// searches reports whether a point gets a score in this frame.
func (s *schedule) searches(at image.Point) bool {
	return len(s.swept) == len(s.tiles) || s.sweeps(at) || slices.ContainsFunc(s.windows, holding(at))
}

func holding(at image.Point) func(tile) bool { return func(t tile) bool { return at.In(t.core) } }

func middle(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

func area(box image.Rectangle) int { return box.Dx() * box.Dy() }
