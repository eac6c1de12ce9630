package detect

import (
	"cmp"
	"image"
	"slices"
	"time"

	"irwatch/detect/blob"
	"irwatch/detect/motion"
	"irwatch/detect/scene"
)

const (
	// MaxDetections is the most that one frame gives. Beyond it the weakest are left out.
	MaxDetections = 2000
	// weakest is the least probability that makes a detection. The tracker decides what it amounts to.
	weakest = 0.04
	// optionalWindows is how many targets that are not yet contacts get a window in one frame.
	optionalWindows = 6
	// A detection of this probability is looked at on the coarser scale too.
	likelyPiece = 0.2
	// slack is how far around its expected box a target is looked for, at least.
	slack = 8
)

// Watcher finds the targets in one camera's frames. For each frame, call Advance and then Look.
type Watcher struct {
	// Ignored, if set, reports whether nothing in a box matters, so that its tile can be skipped.
	Ignored func(image.Rectangle) bool

	scene      scene.Scene
	scorer     scorer
	levels     []level
	last, dt   time.Duration
	detections []blob.Detection
	movers     []image.Rectangle
	wanted     []tile
}

type level struct {
	schedule
	scores blob.Map
}

// NewWatcher returns a watcher for one camera.
func NewWatcher(engine *Engine) *Watcher {
	w := new(Watcher)
	w.scorer = scorer{engine: engine, scene: &w.scene, floor: blob.LogitOf(weakest)}
	return w
}

// Advance takes the next frame, which it borrows until Look returns, and measures the camera's motion.
func (w *Watcher) Advance(picture *image.Gray, elapsed time.Duration) motion.Step {
	step := w.scene.Advance(picture, elapsed)
	w.last, w.dt = elapsed, elapsed-w.last
	if len(w.levels) == 0 || step.Cut {
		w.levels = slices.Grow(w.levels[:0], w.scene.Levels())[:w.scene.Levels()]
		for i := range w.levels {
			w.levels[i].schedule = newSchedule(w.scorer.engine.Description, w.scene.Size(i))
		}
	}
	return step
}

// Look returns the frame's detections, lent until the next call, and the time that the network took.
// Expected targets come most important first.
func (w *Watcher) Look(expected []blob.Expectation) (_ []blob.Detection, inference time.Duration, _ error) {
	w.plan(expected)
	w.detections, w.scorer.inference = w.detections[:0], 0
	for i := range w.levels {
		l := &w.levels[i]
		l.scores.Reset(l.size.X, l.size.Y)
		if i > 0 {
			w.lookForWholes(i)
		}
		if err := w.scorer.score(&l.scores, i, w.unignored(i)); err != nil {
			return nil, 0, err
		}
		if err := w.scorer.score(&l.scores, i, l.windows); err != nil {
			return nil, 0, err
		}
		finer := len(w.detections)
		w.detections = l.scores.Label(w.detections, w.scorer.engine.Threshold, weakest)
		if i > 0 {
			w.detections = mergeCoarse(w.detections, finer, scene.Scale(i))
		}
	}
	if len(w.detections) > MaxDetections {
		slices.SortStableFunc(w.detections, func(a, b blob.Detection) int { return cmp.Compare(b.Score, a.Score) })
		w.detections = w.detections[:MaxDetections]
	}
	w.scene.Remember(w.movers)
	return w.detections, w.scorer.inference, nil
}

func (w *Watcher) plan(expected []blob.Expectation) {
	d := w.scorer.engine.Description
	for i := range w.levels {
		w.levels[i].sweep(w.dt, d.Revisit)
	}
	w.movers = w.movers[:0]
	optional := 0
	for _, target := range expected {
		if target.Moved {
			w.movers = append(w.movers, target.Box.Inset(-1))
		}
		if !target.Contact {
			// A window of a heavy network is a whole tile, which only the best candidate is worth.
			if optional++; optional > optionalWindows || (d.Tile != 0 && optional > 1) {
				continue
			}
		}
		for i := range w.levels {
			if suits(target.Box, i, len(w.levels)) {
				w.levels[i].follow(d, reduced(target.Box, scene.Scale(i)).Inset(-slack/(1+i)))
			}
		}
	}
}

// lookForWholes has a coarse level look at what the finer one's sweep has just found. It may be a piece of
// something large, which must not start a track before that level's own turn comes.
func (w *Watcher) lookForWholes(level int) {
	for _, d := range w.detections {
		at := image.Pt(int(d.X), int(d.Y))
		if d.Score >= likelyPiece && w.levels[level-1].sweeps(at.Div(scene.Scale(level-1))) {
			w.levels[level].follow(w.scorer.engine.Description, reduced(d.Box(), scene.Scale(level)).Inset(-slack))
		}
	}
}

// unignored returns a level's swept tiles that are worth the network's time, lent until the next call.
func (w *Watcher) unignored(level int) []tile {
	w.wanted = w.wanted[:0]
	scale := scene.Scale(level)
	for _, t := range w.levels[level].swept {
		if w.Ignored == nil || !w.Ignored(image.Rectangle{t.core.Min.Mul(scale), t.core.Max.Mul(scale)}) {
			w.wanted = append(w.wanted, t)
		}
	}
	return w.wanted
}

// Looked reports whether the last Look searched the middle of a box. An ignored tile counts as searched
// and empty, so that a track which enters one comes to an end.
func (w *Watcher) Looked(box image.Rectangle) bool {
	for i := range w.levels {
		l := &w.levels[i]
		within := reduced(box, scene.Scale(i)).Intersect(image.Rectangle{Max: l.size})
		if suits(box, i, len(w.levels)) && l.searches(middle(within)) {
			return true
		}
	}
	return false
}
