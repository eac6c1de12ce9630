package quality

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Detector is a row of the table. It may be given several pictures at once.
type Detector struct {
	Name   string
	Detect func(picture *image.Gray) (Answer, error)
}

// Answer is what a detector makes of a picture. Both parts have the picture's size, with rows packed.
type Answer struct {
	// Scores rank the pixels, for the ROC curve.
	Scores []uint8
	// Mask is 255 on detections and 0 elsewhere.
	Mask *image.Gray
}

// Options say what else an evaluation does.
type Options struct {
	// Baselines are scored on the same pictures.
	Baselines []Detector
	// MaskDir, if set, receives the detector's masks as ID.png.
	MaskDir string
	// Progress, if set, is called after each picture.
	Progress func()
}

// Result holds a detector's figures on a set, and those of the baselines.
type Result struct {
	Set    string `json:"set"`
	Images int    `json:"images"`
	Figures
	Baselines []Figures `json:"baselines,omitempty"`

	// curves has the detector's first.
	curves              [][]rates
	misses, falseAlarms gallery
}

// Evaluate runs a detector over a set, holding a few pictures for each core at a time.
func Evaluate(ctx context.Context, set Set, detector Detector, options Options) (*Result, error) {
	if err := prepareMaskDir(options.MaskDir, set); err != nil {
		return nil, err
	}
	result := &Result{Set: set.Name, Images: len(set.Stills)}
	rows := append([]Detector{detector}, options.Baselines...)
	tallies := make([]tally, len(rows))
	for stills := range slices.Chunk(set.Stills, 4*runtime.GOMAXPROCS(0)) {
		trials, err := try(ctx, stills, rows, options.MaskDir)
		if err != nil {
			return nil, err
		}
		for _, trial := range trials {
			for i, answer := range trial.answers {
				if misses, falseAlarms := tallies[i].add(answer, trial.truth); i == 0 {
					result.misses.consider(trial.scene, misses)
					result.falseAlarms.consider(trial.scene, falseAlarms)
				}
			}
			if options.Progress != nil {
				options.Progress()
			}
		}
	}
	var figures []Figures
	for i, row := range rows {
		figures = append(figures, tallies[i].figures(row.Name))
		result.curves = append(result.curves, tallies[i].roc())
	}
	result.Figures, result.Baselines = figures[0], figures[1:]
	return result, nil
}

// trial is a picture with every row's answer.
type trial struct {
	scene
	answers []Answer
}

// try gives each still to every row, on all the cores, and saves the first row's masks.
func try(ctx context.Context, stills []Still, rows []Detector, maskDir string) ([]trial, error) {
	trials := make([]trial, len(stills))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, still := range stills {
		group.Go(func() error {
			picture, truth, err := still.Load()
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			answers := make([]Answer, len(rows))
			for j, row := range rows {
				if answers[j], err = row.Detect(picture); err != nil {
					return fmt.Errorf("%s on %s: %w", row.Name, still.Image, err)
				}
			}
			trials[i] = trial{scene{still.ID, picture, truth, answers[0].Mask}, answers}
			return saveMask(maskDir, still.ID, answers[0].Mask)
		})
	}
	return trials, group.Wait()
}

// prepareMaskDir makes the folder. It refuses the set's own, whose files have the very names that are saved.
func prepareMaskDir(dir string, set Set) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	made, err := os.Stat(dir)
	for _, file := range []string{set.Stills[0].Image, set.Stills[0].Mask} {
		if own, _ := os.Stat(filepath.Dir(file)); os.SameFile(made, own) {
			return fmt.Errorf("saving masks in %s would overwrite the set: choose another folder", dir)
		}
	}
	return err
}

func saveMask(dir, id string, mask *image.Gray) error {
	if dir == "" {
		return nil
	}
	content, err := encodePNG(mask)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, id+".png"), content, 0o644)
}
