// Package pipeline joins the stages: capture, camera motion, detection and tracking.
//
// An Analyser takes one camera's frames through them. Scan feeds it a recording and never drops a frame;
// a live Camera drops its oldest when the analyser is behind. Both give the same tracks for the same frames.
package pipeline

import (
	"image"
	"time"

	"irwatch/capture"
	"irwatch/detect"
	"irwatch/detect/blob"
	"irwatch/detect/motion"
	"irwatch/track"
)

// Options are one camera's settings.
type Options struct {
	// Sensitivity runs from 0 to 1.
	Sensitivity float64
}

// DefaultOptions returns the settings that a camera has unless it is given others.
func DefaultOptions() Options { return Options{Sensitivity: track.DefaultSensitivity} }

// Result is what one frame showed. Its slices are lent until the next Step.
type Result struct {
	// Tracks are the contacts: confirmed or coasting.
	Tracks []track.Track
	// Detections include the weak ones.
	Detections []blob.Detection
	Motion     motion.Step
	Spent      Spent
}

// Spent is the time that each stage took over a frame.
type Spent struct {
	Motion time.Duration
	// Tiling is all of detection but the network: the background, cutting tiles, stitching and labelling.
	Tiling    time.Duration
	Inference time.Duration
	Tracking  time.Duration
}

// Analyser turns one camera's frames into tracks.
type Analyser struct {
	watcher *detect.Watcher
	tracker *track.Tracker
	tracks  []track.Track
}

// NewAnalyser returns an analyser that has seen nothing yet.
func NewAnalyser(engine *detect.Engine, o Options) *Analyser {
	return &Analyser{
		watcher: detect.NewWatcher(engine),
		tracker: track.New(track.Options{Sensitivity: o.Sensitivity, Peak: engine.Peak}),
	}
}

// SetIgnored lets the analyser skip tiles in which nothing matters. Call it between steps.
func (a *Analyser) SetIgnored(ignored func(image.Rectangle) bool) { a.watcher.Ignored = ignored }

// Step analyses the next frame, and keeps no reference to it. A repeat leaves the tracks as they were.
func (a *Analyser) Step(frame capture.Frame) (Result, error) {
	if frame.Repeat {
		return Result{Tracks: a.tracks, Motion: motion.Step{Transform: motion.Identity()}}, nil
	}
	began := time.Now()
	step := a.watcher.Advance(frame.Gray, frame.Elapsed)
	moved := time.Now()
	expected := a.tracker.Predict(frame.Elapsed, frame.Rect.Size(), step)
	predicted := time.Now()
	detections, inference, err := a.watcher.Look(expected)
	if err != nil {
		return Result{}, err
	}
	looked := time.Now()
	a.tracks = a.tracker.Update(detections, a.watcher.Looked)
	return Result{Tracks: a.tracks, Detections: detections, Motion: step, Spent: Spent{
		Motion:    moved.Sub(began),
		Tiling:    looked.Sub(predicted) - inference,
		Inference: inference,
		Tracking:  predicted.Sub(moved) + time.Since(looked),
	}}, nil
}
