package quality

import (
	"context"
	"errors"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// brightness calls pixels over 150 targets, so that a test's picture is also the detector's answer.
var brightness = Detector{"brightness", func(picture *image.Gray) (Answer, error) {
	mask := image.NewGray(picture.Rect)
	for i, v := range picture.Pix {
		if v > 150 {
			mask.Pix[i] = on
		}
	}
	return Answer{picture.Pix, mask}, nil
}}

// workedSet has three targets: one half covered, one with a blob exactly 3 px away, and one with a
// blob whose pixels touch only at a corner.
func workedSet(t *testing.T, id string) Set {
	picture := painted(50, 20, 10, 200, box(3, 2, 2, 2), box(13, 10, 1, 1), box(30, 15, 1, 1), box(31, 16, 1, 1))
	mask := painted(50, 20, 0, on, box(2, 2, 2, 2), box(10, 10, 1, 1), box(30, 15, 1, 1))
	set, err := OpenSet(folderOf(t, map[string]string{"images/" + id + ".png": asPNG(t, picture), "masks/" + id + ".png": asPNG(t, mask)}))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestAWorkedExample(t *testing.T) {
	masks := filepath.Join(t.TempDir(), "masks")
	result, err := Evaluate(t.Context(), workedSet(t, "Pier"), brightness, Options{MaskDir: masks, Baselines: Baselines()})
	if err != nil {
		t.Fatal(err)
	}
	f := result.Figures
	got := []float64{f.MIoU, f.PA, f.Pd, f.Fa, f.Precision, f.Recall, f.F1, f.AUC}
	want := []float64{30, 50, 200.0 / 3, 1000, 300.0 / 7, 50, 600.0 / 13, 50 * (1 + 0.5 - 4.0/994)}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("got %v, want %v", got, want)
	}
	if len(result.Baselines) != 2 || result.Baselines[0].Name != "top-hat" || result.Baselines[0].MIoU != 30 {
		t.Errorf("the baselines are %+v", result.Baselines)
	}
	if saved, err := readGrey(filepath.Join(masks, "Pier.png")); err != nil || len(blobs(saved)) != 3 {
		t.Errorf("the saved mask is %v, %v", saved, err)
	}
}

func TestOneBlobFindsOnlyOneTarget(t *testing.T) {
	var total tally
	answer, _ := brightness.Detect(painted(9, 9, 0, 200, box(4, 4, 1, 1)))
	misses, falseAlarms := total.add(answer, painted(9, 9, 0, on, box(4, 2, 1, 1), box(4, 5, 1, 1)))
	if len(misses) != 1 || misses[0].Top != 5 || len(falseAlarms) != 0 {
		t.Errorf("missed %v, with false alarms %v: the first target in raster order takes the blob", misses, falseAlarms)
	}
}

func TestAUCIsTheChanceThatATargetOutscoresTheBackground(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.Uint8(), 2, 30).Draw(t, "scores")
		targets := rapid.IntRange(1, len(scores)-1).Draw(t, "targets")
		var wins float64
		for _, a := range scores[:targets] {
			for _, b := range scores[targets:] {
				wins += float64(min(max(int(a)-int(b), -1), 1)+1) / 2
			}
		}
		var total tally
		total.add(Answer{scores, painted(len(scores), 1, 0, 0)}, painted(len(scores), 1, 0, on, box(0, 0, targets, 1)))
		if got, want := total.figures("").AUC, 100*wins/float64(targets*(len(scores)-targets)); math.Abs(got-want) > 1e-9 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSavedMasksNeverReplaceTheLabels(t *testing.T) {
	set := workedSet(t, "pier")
	_, err := Evaluate(t.Context(), set, brightness, Options{MaskDir: filepath.Dir(set.Stills[0].Mask) + "/../masks"})
	if err == nil || !strings.Contains(err.Error(), "would overwrite the set") {
		t.Errorf("got %v", err)
	}
}

func TestAnEvaluationStopsWhenAsked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Evaluate(ctx, workedSet(t, "pier"), brightness, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestThePageShowsEachMistakeAndKeepsNamesAsText(t *testing.T) {
	result, err := Evaluate(t.Context(), workedSet(t, "<b>pier"), brightness, Options{Baselines: Baselines()})
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := result.WritePage(&page); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"<polyline": 3, `src="data:image/png`: 2, "&lt;b&gt;pier: 1 px": 2, "<b>": 0, "<td>brightness</td><td>30.0</td>": 1} {
		if got := strings.Count(page.String(), text); got != want {
			t.Errorf("%q is there %d times, want %d", text, got, want)
		}
	}
}

func TestTheGalleryKeepsTheLargest(t *testing.T) {
	var g gallery
	for i := range 40 {
		mask := painted(50, 3, 0, on, box(0, 0, i*7%40+1, 1))
		g.consider(scene{"", mask, mask, mask}, blobs(mask))
	}
	if len(g) != galleryLength {
		t.Fatalf("it kept %d", len(g))
	}
	for i, m := range g {
		if m.Area != 40-i {
			t.Errorf("number %d has %d px", i, m.Area)
		}
	}
}

func TestBaselinesFindASpotAndNotAnEdge(t *testing.T) {
	spot := box(20, 15, 3, 3)
	for _, baseline := range Baselines() {
		answer, _ := baseline.Detect(painted(96, 80, 50, 150, spot, box(0, 50, 96, 30)))
		if got := blobs(answer.Mask); len(got) != 1 || math.Hypot(got[0].X-21.5, got[0].Y-16.5) > 0.01 {
			t.Errorf("%s found %v", baseline.Name, got)
		}
		if answer, _ = baseline.Detect(painted(32, 32, 50, 50)); slices.Max(answer.Mask.Pix) != 0 {
			t.Errorf("%s found something in a flat picture", baseline.Name)
		}
	}
}

func TestPatchContrastIsItsDefinition(t *testing.T) {
	for _, side := range []int{5, 29} {
		grey, spot := newPlane(side, side), painted(side, side, 0, 60, box(side/2-2, side/2-2, 3, 4))
		for i := range grey.values {
			grey.values[i] = int32(i*i%23) + int32(spot.Pix[i])
		}
		mean := func(x, y, s int) (sum float64) {
			for i := range s * s {
				sum += float64(grey.row(min(max(y, 0), side-1) + i/s - s/2)[min(max(min(max(x, 0), side-1)+i%s-s/2, 0), side-1)])
			}
			return sum / float64(s*s)
		}
		for i, got := range patchContrast(grey) {
			x, y, want := i%side, i/side, 0.0
			for _, s := range []int{3, 5, 7, 9} {
				least := math.Inf(1)
				for _, d := range []image.Point{{-s, -s}, {0, -s}, {s, -s}, {s, 0}} {
					least = min(least, (mean(x, y, s)-mean(x+d.X, y+d.Y, s))*(mean(x, y, s)-mean(x-d.X, y-d.Y, s)))
				}
				want = max(want, least)
			}
			if math.Abs(float64(got*got)-want) > want/1e4+1e-9 {
				t.Fatalf("at %d, %d of %d: got %v, want %v", x, y, side, got*got, want)
			}
		}
	}
}
