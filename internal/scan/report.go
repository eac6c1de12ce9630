// Package scan writes what the pipeline finds in a recording: a summary, MOT rows, a marked video, and planes for training.
package scan

import (
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"irwatch/capture"
	"irwatch/internal/progress"
	"irwatch/track"
)

// Sighting sums up one contact.
type Sighting struct {
	ID int `json:"id"`
	// FromS and ToS are the first and last times at which it was a confirmed contact.
	FromS float64 `json:"from_s"`
	ToS   float64 `json:"to_s"`
	// X, Y, W and H are its centre and size when it was confirmed.
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	W     float64 `json:"w"`
	H     float64 `json:"h"`
	Score float64 `json:"score"` // the highest
}

// Totals are a scan's count and speed.
type Totals struct {
	Frames        int     `json:"frames"`
	Contacts      int     `json:"contacts"`
	FPS           float64 `json:"fps"`
	CPUMSPerFrame float64 `json:"cpu_ms_per_frame"`
}

// Report gathers a scan's contacts, and times it from the moment of NewReport.
type Report struct {
	Sightings []Sighting // in order of id

	frames int
	watch  progress.Stopwatch
}

// NewReport starts the clocks.
func NewReport() *Report { return &Report{watch: progress.Start()} }

// Add takes in a frame's contacts.
func (r *Report) Add(frame capture.Frame, tracks []track.Track) {
	r.frames++
	now := hundredths(frame.Elapsed.Seconds())
	for _, t := range tracks {
		if t.ID > len(r.Sightings) {
			r.Sightings = append(r.Sightings, Sighting{
				ID: t.ID, FromS: now, X: hundredths(t.X), Y: hundredths(t.Y), W: hundredths(t.W), H: hundredths(t.H),
			})
		}
		if s := &r.Sightings[t.ID-1]; t.State == track.Confirmed {
			s.ToS, s.Score = now, max(s.Score, hundredths(t.Score))
		}
	}
}

// Totals reads the clocks.
func (r *Report) Totals() Totals {
	fps, cpuMS := r.watch.Rates(r.frames)
	return Totals{Frames: r.frames, Contacts: len(r.Sightings), FPS: hundredths(fps), CPUMSPerFrame: hundredths(cpuMS)}
}

// Print writes a table of the contacts, and the totals.
func (r *Report) Print(w io.Writer, totals Totals) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	if len(r.Sightings) > 0 {
		fmt.Fprintln(table, "contact\tfrom\tto\tfirst at\tsize\tscore\t")
	}
	for _, s := range r.Sightings {
		fmt.Fprintf(table, "%d\t%.1f s\t%.1f s\t%.0f, %.0f\t%.0fx%.0f\t%.2f\t\n", s.ID, s.FromS, s.ToS, s.X, s.Y, s.W, s.H, s.Score)
	}
	fmt.Fprintf(table, "Contacts: %d in %d frames, at %.0f fps and %.1f ms of CPU a frame.\n",
		totals.Contacts, totals.Frames, totals.FPS, totals.CPUMSPerFrame)
	return table.Flush()
}

func hundredths(v float64) float64 { return math.Round(100*v) / 100 }
