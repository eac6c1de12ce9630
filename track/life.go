package track

import (
	"math"
	"time"

	"irwatch/detect/blob"
)

const (
	// A detection that fits its track worse than this counts for less.
	usualFit = 6
	// A tentative track that has been missed for this long is dropped, whatever it had gathered.
	longestDoubt = 300 * time.Millisecond
	// A new contact takes over the id of a coasting one within this many pixels, plus its uncertainty.
	adoptionReach = 25
	// A jump is at most this long, and both its ends have these log odds.
	longestJump = 300 * time.Millisecond
	jumpOdds    = 4.0
)

func (t *Tracker) hit(g *target, d blob.Detection) {
	misfit := max(usualFit-g.fit(d), 0)
	g.hit(d)
	switch {
	case g.id == 0:
		t.weigh(g, worth(t.odds(d.Score)-misfitOdds*misfit)-misfitCost*misfit)
	case t.odds(g.score) > -fadedOdds:
		g.faded = 0
	default:
		g.faded += t.sinceLook(g)
		g.ended = g.faded > longestCoast
	}
	g.lookedAt = t.now
}

func (t *Tracker) miss(g *target) {
	g.unseen += t.sinceLook(g)
	if g.id == 0 {
		t.weigh(g, -missCost)
	} else {
		g.ended = g.unseen > min(longestCoast, coastAfter+(t.now-g.born)/2)
	}
	g.lookedAt = t.now
}

// sinceLook is the time that this look stands for. A gap in the frames does not count against a track.
func (t *Tracker) sinceLook(g *target) time.Duration { return min(t.now-g.lookedAt, time.Second/4) }

// weigh adds a look's evidence to a tentative track, and drops one that has lost too much.
func (t *Tracker) weigh(g *target, worth float64) {
	g.evidence += looks(t.now-g.lookedAt) * worth
	g.best = max(g.best, g.evidence)
	if g.ended = g.evidence < g.best/2-hopeless || g.unseen > longestDoubt; g.ended && g.best > 0 {
		// It was clutter, and counts by how near it came to being believed.
		t.clutter.add(g.x, g.y, min(g.best, 2), t.now)
	}
}

// absorbParts keeps the other pieces of a contact's body from starting tracks of their own.
func (t *Tracker) absorbParts(detections []blob.Detection) {
	for _, g := range t.targets {
		if g.state() != Confirmed {
			continue
		}
		for i := range t.index.near(g.x, g.y, max(g.w, g.h)/2+2) {
			t.taken[i] = t.taken[i] || g.holds(detections[i].X, detections[i].Y)
		}
	}
}

// beside reports whether two tracks keep close company, as a boat's bow and stern do, or its wake.
func (g *target) beside(other *target) bool {
	gap := max(math.Abs(g.x-other.x)-(g.w+other.w)/2, 2*math.Abs(g.y-other.y)-(g.h+other.h))
	parting := math.Hypot(g.vx-other.vx, g.vy-other.vy)
	return gap < besidePx+max(g.w, other.w)/2 && parting < 3*math.Sqrt(g.vv+other.vv)
}

// jumped reports whether a clear contact vanished just as its like appeared. Against a blank sky, that is
// all that shows of a jerk of the camera.
func (t *Tracker) jumped(lost, found *target) bool {
	return (found.born-(t.now-lost.unseen)).Abs() <= longestJump && t.odds(min(lost.score, found.score)) > jumpOdds &&
		math.Abs(math.Log(max(lost.w, lost.h)/max(found.w, found.h))) < 0.5
}

// judge makes a tentative track a contact if it has earned it. It may turn out to be one that is known already.
func (t *Tracker) judge(g *target) {
	if t.now < t.settled || !t.proven(g) {
		return
	}
	var lost *target
	nearest := 1.0
	for _, other := range t.targets {
		switch {
		case other.id == 0 || other.ended:
		case other.state() == Confirmed && (other.holds(g.x, g.y) || g.holds(other.x, other.y)):
			g.ended = true
			return
		case other.state() == Confirmed && g.beside(other):
			return // it becomes a contact of its own once the two part
		case other.unseen > 0 && t.now-other.unseen < g.born+coastAfter:
			reach := adoptionReach + max(other.w, other.h, g.w, g.h)/2 + min(3*math.Sqrt(other.pp), longestReach)
			if t.jumped(other, g) {
				reach = max(reach, longestReach)
			}
			if distance := math.Hypot(other.x-g.x, other.y-g.y) / reach; distance < nearest {
				lost, nearest = other, distance
			}
		}
	}
	if lost != nil {
		g.id, g.born, lost.ended = lost.id, lost.born, true
		return
	}
	t.lastID++
	g.id = t.lastID
}
