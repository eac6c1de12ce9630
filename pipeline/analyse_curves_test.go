package pipeline_test

import (
	"fmt"
	"testing"
	"time"

	"irwatch/detect"
	"irwatch/internal/sim"
	"irwatch/internal/testkit"
	"irwatch/pipeline"
)

// These measure the figures in docs/detection.md. No seed from 9000 on was trained or tuned on.

func TestAnHourOfEmptySea(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_LONG")
	engine := openEngine(t, false)
	var alerts [6]int
	t.Run("seeds", func(t *testing.T) {
		for i := range alerts {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				alerts[i] = play(t, engine, pipeline.DefaultOptions(), sim.Empty(9000+uint64(i)), 10*time.Minute, nil).falseContacts
			})
		}
	})
	t.Log("alerts in each ten minutes:", alerts)
	if alerts[0]+alerts[1]+alerts[2]+alerts[3]+alerts[4]+alerts[5] > 1 {
		t.Fail()
	}
}

// halfSea is the middle of sim.Empty's view: a quarter of its pixels, each as large, and a quarter of its glint.
func halfSea(seed uint64) sim.Scene {
	scene := sim.Empty(seed)
	scene.Width, scene.Height, scene.Camera.FOVDeg, scene.Camera.TiltDeg = 320, 256, 12, -1
	scene.Sea.Glints, scene.Sea.Whitecaps = scene.Sea.Glints/4, scene.Sea.Whitecaps/4
	return scene
}

// shareFound is the percentage of 30 boats, 4 to 10 pixels long, that become contacts within 8 s.
func shareFound(t *testing.T, engine *detect.Engine, o pipeline.Options, scr float64) (percent, falseContacts int) {
	const scenes, boats = 5, 6
	found := 0
	for seed := range uint64(scenes) {
		scene := halfSea(9100 + seed)
		for i := range boats {
			scene.Targets = append(scene.Targets, sim.Target{
				BearingDeg: ahead - 4 + 1.6*float64(i), RangeM: 600 + 150*float64((i+int(seed))%boats), LengthM: 4,
				CourseDeg: ahead + 90*float64(1-i/3*2), SpeedKn: 3 * float64(i%3), SCR: scr,
			})
		}
		got := play(t, engine, o, scene, 8*time.Second, nil)
		found, falseContacts = found+len(got.ids), falseContacts+got.falseContacts
	}
	return 100 * found / (scenes * boats), falseContacts
}

func TestCurveOfSignalToClutter(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_LONG")
	var total [2]int
	for i, singleFrame := range []bool{false, true} {
		engine := openEngine(t, singleFrame)
		for _, scr := range []float64{2, 3, 4, 6, 8, 12} {
			percent, falseContacts := shareFound(t, engine, pipeline.DefaultOptions(), scr)
			t.Logf("%s, SCR %v: %d%% found, %d false contacts", engine.Name, scr, percent, falseContacts)
			total[i] += percent - 10*falseContacts/3 // a false contact cancels a true one
		}
	}
	if total[0] <= total[1] {
		t.Error("the temporal cue gains nothing")
	}
}

func TestCurveOfSensitivity(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_LONG")
	engine := openEngine(t, false)
	var found []int
	for _, sensitivity := range []float64{0, 0.25, 0.5, 0.75, 1} {
		o := pipeline.Options{Sensitivity: sensitivity}
		percent, _ := shareFound(t, engine, o, 4)
		alerts := play(t, engine, o, halfSea(9200), 3*time.Minute, nil).falseContacts
		t.Logf("sensitivity %v: %d%% found at SCR 4, %d alerts in 3 minutes of empty sea", sensitivity, percent, alerts)
		found = append(found, percent)
	}
	if found[4] <= found[0] {
		t.Error("sensitivity finds no more")
	}
}
