package track

import (
	"math"
	"time"
)

// Evidence is a running log likelihood ratio, target against clutter, in units of the bar that confirms a
// track in a quiet place. Looks 40 ms apart count as one each; closer ones count for less, because their
// noise and their clutter are much the same.
const look = 40 * time.Millisecond

// These were tuned together, on the training clips and on simulated scenes that the network has not seen.
const (
	// A detection at the threshold is worth hitWorth. A clearer one is worth more than in proportion to its
	// log odds, up to strongest: clutter that outlives a few frames is common, but seldom that clear.
	hitWorth  = 0.011
	steepness = 0.8
	strongest = 0.4
	// Every look costs something, so that what is only ever doubtful is never confirmed.
	lookCost = 0.0015
	missCost = 0.025
	// A detection off the track's path loses misfitOdds, and costs misfitCost, for each unit of log likelihood.
	misfitOdds = 0.15
	misfitCost = 0.01
	// A contact lives on detections down to fadedOdds under the threshold. Fainter ones only put off its end.
	fadedOdds = 2.0
	// A tentative track is followed between sweeps down to promisingOdds under the threshold.
	promisingOdds = 1.5
	// A coasting contact's gate is wide. It pays dimmerCost for each unit of log odds that a detection is dimmer than it was.
	dimmerCost = 0.7
	// A tentative track is dropped once it is this far under half its best.
	hopeless = 0.05
	// Scenery and a codec's specks stay put, so a track that has come travelledPx needs only a share of the bar.
	travelledPx   = 10.0
	travellingBar = 0.4
	// Glint and a codec's specks appear from nowhere and stay put, and stand out only until the background has
	// taken them in. At the picture's edge there is little background to go by. So a track waits patienceS,
	// unless it has come travelledPx and is edgePx inside the picture, or its log odds reach clearOdds.
	edgePx    = 12.0
	patienceS = 3.0
	clearOdds = 5.0
	// What is there when a view begins has not appeared, and is doubted less.
	firstPatienceS = 1.5
	firstClearOdds = 2.0
	// A track that keeps within besidePx of a contact is taken for a piece of it.
	besidePx = 12.0
	// The bar rises by this share for each factor of e in the false starts nearby, less so for a
	// track that has outlived them.
	clutterCost  = 4.0
	clutterLifeS = 3.0
)

func logOdds(p float64) float64 { return math.Log(p / (1 - p)) }

// odds returns the log odds of a score, counted from where sensitivity has put the threshold.
func (t *Tracker) odds(score float64) float64 { return logOdds(score) - t.thresholdOdds }

// worth is the evidence in a detection of some log odds.
func worth(odds float64) float64 { return min(hitWorth*math.Exp(steepness*odds), strongest) - lookCost }

// looks converts the time since a track was last looked for.
func looks(since time.Duration) float64 {
	ratio := since.Seconds() / look.Seconds()
	return min(ratio, math.Sqrt(2*ratio), 3)
}

// proven reports whether a tentative track has earned its place as a contact.
func (t *Tracker) proven(g *target) bool {
	bar := 1.0
	if g.travelled > travelledPx {
		bar = travellingBar
	}
	age := (t.now - g.born).Seconds()
	return g.hits >= fewestHits && g.evidence >= bar && t.plausible(g, age) &&
		g.evidence >= bar*(1+clutterCost*math.Log1p(t.clutter.around(g.x, g.y, t.now))*math.Exp(-age/clutterLifeS))
}

// plausible reports whether a track is too clear, or has lasted or moved too much, to be a passing speck.
func (t *Tracker) plausible(g *target, ageS float64) bool {
	inside := min(g.x, g.y, float64(t.size.X)-g.x, float64(t.size.Y)-g.y) >= edgePx
	waitS, enough := patienceS, clearOdds
	if inside && g.born <= t.settled+settle {
		waitS, enough = firstPatienceS, firstClearOdds
	}
	return t.odds(g.score) > enough || (!g.onSensor() && (ageS > waitS || (inside && g.travelled > travelledPx)))
}
