// Package track follows detections from frame to frame, and decides which are contacts.
//
// Every detection, however weak, starts a tentative track. A track gathers evidence from the detections
// that lie along a plausible path, and becomes a contact once it has enough for the clutter around it:
// a few frames for a strong target, longer for a faint one. Tracks move with the scene, so the camera's
// own motion is not theirs. The package does no I/O and has no clock: time is the frames' own.
package track

import (
	"cmp"
	"image"
	"slices"
	"time"

	"irwatch/detect/blob"
	"irwatch/detect/motion"
)

const (
	// DefaultSensitivity balances faint targets against false alerts.
	DefaultSensitivity = 0.5
	// From end to end, sensitivity moves the threshold by this much in log odds.
	sensitivityOdds = 5
	fewestHits      = 3
	// A contact coasts once it has been missed for coastAfter. It ends after longestCoast,
	// or after as long as it had been known, if that is less.
	coastAfter   = 200 * time.Millisecond
	longestCoast = 4 * time.Second
	// Without a look for this long, nothing is known of what was there.
	longestGap = 10 * time.Second
	// After a cut nothing is confirmed for this long, while the background is learnt again.
	settle = 500 * time.Millisecond
	// Beyond this many tracks the least promising are dropped, so that a flood of specks cannot keep a boat out.
	maxTracks = 4000
)

// Options tune a Tracker.
type Options struct {
	// Sensitivity runs from 0, for the fewest false alerts, to 1, for the faintest targets.
	Sensitivity float64
	// Peak is the score from which the model's detections are usually targets.
	Peak float64
}

// Tracker follows one camera's targets. For each frame, call Predict and then Update.
type Tracker struct {
	thresholdOdds float64
	targets       []*target
	clutter       clutter
	lastID        int
	size          image.Point
	now, settled  time.Duration

	index    index
	assigner assigner
	options  [][]option
	taken    []bool
	expected []blob.Expectation
	contacts []Track
}

// New returns a tracker that knows of no target.
func New(o Options) *Tracker {
	return &Tracker{thresholdOdds: logOdds(o.Peak) - sensitivityOdds*(o.Sensitivity-DefaultSensitivity), clutter: clutter{}}
}

// Predict moves the tracks to a new frame. It returns where to look for those worth it, best first, lent until the next call.
func (t *Tracker) Predict(elapsed time.Duration, size image.Point, camera motion.Step) []blob.Expectation {
	dt := elapsed - t.now
	t.now = elapsed
	if size != t.size || dt > longestGap {
		t.size, t.targets = size, nil
		clear(t.clutter)
	}
	if camera.Cut {
		t.settled = elapsed + settle
		t.targets = slices.DeleteFunc(t.targets, func(g *target) bool { return g.id == 0 })
	}
	slices.SortStableFunc(t.targets, func(a, b *target) int {
		return cmp.Or(cmp.Compare(min(b.id, 1), min(a.id, 1)), cmp.Compare(b.evidence, a.evidence))
	})
	t.targets = t.targets[:min(len(t.targets), maxTracks)]
	t.expected = t.expected[:0]
	for _, g := range t.targets {
		g.advance(dt, camera)
		// The faintest tentative tracks, which are most of them, make do with what a sweep finds.
		if g.id != 0 || t.odds(g.score) > -promisingOdds {
			t.expected = append(t.expected, blob.Expectation{Box: g.box(), Contact: g.id != 0, Moved: g.travelled > travelledPx && g.state() == Confirmed})
		}
	}
	return t.expected
}

// Update takes in the frame's detections. looked reports whether a box was searched: a track outside the
// search is not missed. It returns the contacts in order of id, lent until the next call.
func (t *Tracker) Update(detections []blob.Detection, looked func(image.Rectangle) bool) []Track {
	t.taken = slices.Grow(t.taken[:0], len(detections))[:len(detections)]
	clear(t.taken)
	for row, i := range t.associate(detections) {
		switch g := t.targets[row]; {
		case i >= 0:
			t.taken[i] = true
			t.hit(g, detections[i])
		case !g.box().Overlaps(image.Rectangle{Max: t.size}) || looked(g.box()):
			t.miss(g)
		}
	}
	t.absorbParts(detections)
	for i, d := range detections {
		if !t.taken[i] {
			t.targets = append(t.targets, newTarget(d, worth(t.odds(d.Score)), t.now))
		}
	}
	for _, g := range t.targets {
		if g.id == 0 && !g.ended && g.lookedAt == t.now && g.unseen == 0 {
			t.judge(g)
		}
	}
	t.targets = slices.DeleteFunc(t.targets, func(g *target) bool { return g.ended })
	t.contacts = t.contacts[:0]
	for _, g := range t.targets {
		if g.id != 0 {
			t.contacts = append(t.contacts, g.track(t.now))
		}
	}
	slices.SortFunc(t.contacts, func(a, b Track) int { return cmp.Compare(a.ID, b.ID) })
	return t.contacts
}
