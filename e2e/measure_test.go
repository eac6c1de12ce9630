package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"irwatch/internal/alert"
	"irwatch/internal/sim"
	"irwatch/internal/testkit"
	"irwatch/publish/webrtc/wheptest"
)

// These print figures and judge none. They mean something only on a quiet machine, without -race.

// fullReel is the demo's sea at 640x512 and 30 frames a second, with a drone that crosses the sky at
// 3 pixels a frame. Where a message puts the drone therefore says which frame it describes.
func fullReel() *reel {
	scene := sim.Demo()
	scene.FPS = 30
	heading := scene.Camera.HeadingDeg
	drone := sim.Target{Kind: sim.Drone, BearingDeg: heading - 10, RangeM: 420, AltitudeM: 40, CourseDeg: heading + 90, SpeedKn: 48, LengthM: 1.5, Contrast: 90}
	scene.Targets = append([]sim.Target{drone}, scene.Targets...)
	return shoot(scene, 6*time.Second)
}

// TestMeasureLive reads IRWATCH_CAMERAS (1), IRWATCH_VIEWERS (1, all of the first camera),
// IRWATCH_SECONDS (30), and IRWATCH_DETECT, which is the configuration's detect section.
func TestMeasureLive(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_MEASURE")
	const warmUp = 10 * time.Second
	length := time.Duration(setting(t, "IRWATCH_SECONDS", 30)) * time.Second
	film, broker := fullReel(), testkit.Mosquitto(t)
	cameras, listed := map[string]*camera{}, []string{}
	for i := range setting(t, "IRWATCH_CAMERAS", 1) {
		name := fmt.Sprint("camera", i)
		cameras[name] = startCamera(t, film)
		listed = append(listed, name, cameras[name].URL)
	}
	n := startNode(t, watching(broker, listed...)+"detect: "+os.Getenv("IRWATCH_DETECT")+"\n")
	for name := range cameras {
		n.awaitWatching(name)
	}
	viewers := make([]*wheptest.Viewer, setting(t, "IRWATCH_VIEWERS", 1))
	for i := range viewers {
		viewers[i] = n.view("camera0")
		defer viewers[i].Close()
	}
	time.Sleep(warmUp)

	heard := subscribe(t, broker.Address, "irwatch/+/+/tracks")
	count := func() (frames, dropped, viewed float64) {
		for _, viewer := range viewers {
			viewed += float64(viewer.Received.Load())
		}
		return n.metric("irwatch_frames_total"), n.metric("irwatch_frames_dropped_total"), viewed
	}
	before := n.usage()
	framesBefore, droppedBefore, viewedBefore := count()
	time.Sleep(length)
	frames, dropped, viewed := count()
	messages, after := heard.deliveries(), n.usage()

	frames, cpu := frames-framesBefore, after.cpu-before.cpu
	t.Logf("%d cameras of 640x512 at 30 fps and %d viewers, for %v on %d cores: %s",
		len(cameras), len(viewers), length, runtime.NumCPU(), get[struct{ Detector string }](n, "/api/v1/system").Detector)
	t.Logf("frames: %.0f received of about %.0f sent, %.0f dropped; %.0f reached each viewer",
		frames, float64(len(cameras))*float64(length/film.period), dropped-droppedBefore, (viewed-viewedBefore)/max(1, float64(len(viewers))))
	t.Logf("all processes: %.0f MB PSS, %.0f%% of one core, %.1f ms of CPU a frame",
		max(before.pssMB, after.pssMB), 100*cpu.Seconds()/length.Seconds(), 1000*cpu.Seconds()/frames)
	delays := delaysOf(messages, cameras)
	if len(delays) == 0 {
		t.Fatalf("none of %d messages placed the drone", len(messages))
	}
	t.Logf("last RTP packet to MQTT subscriber: %s; the frame was known for %d of %d messages", spread(delays), len(delays), len(messages))
}

// delaysOf returns the delay of each tracks message whose frame can be told.
func delaysOf(messages []delivery, cameras map[string]*camera) (delays []time.Duration) {
	// Frames are in order. A contact that points back at an earlier one is a prediction, made as the reel loops.
	latest := map[string]time.Time{}
	for _, message := range messages {
		var tracks struct {
			Camera   string
			Contacts []alert.Box
		}
		_ = json.Unmarshal(message.payload, &tracks)
		for _, box := range tracks.Contacts {
			if sent, known := cameras[tracks.Camera].sentDrone(box, message.at); known && sent.After(latest[tracks.Camera]) {
				latest[tracks.Camera] = sent
				delays = append(delays, message.at.Sub(sent))
			}
		}
	}
	return delays
}

// sentDrone returns when the camera last sent, before a time, the frame in which the drone is at a place.
func (c *camera) sentDrone(at alert.Box, before time.Time) (time.Time, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	labels := c.reel.Load().labels
	next, _ := slices.BinarySearchFunc(c.sent, before, time.Time.Compare)
	for n := next - 1; n >= max(0, next-len(labels)/2); n-- {
		if slices.ContainsFunc(labels[n%len(labels)], func(l sim.Label) bool {
			return l.Kind == sim.Drone && math.Abs(l.X-at.X) < 1 && math.Abs(l.Y-at.Y) < 3
		}) {
			return c.sent[n], true
		}
	}
	return time.Time{}, false
}

func spread(times []time.Duration) string {
	ms := func(share float64) float64 { return quantile(times, share).Seconds() * 1000 }
	return fmt.Sprintf("p50 %.1f ms, p99 %.1f ms, worst %.1f ms", ms(0.5), ms(0.99), ms(1))
}

func TestMeasureStartAndAPI(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_MEASURE")
	n := newNode(t, watching(testkit.Mosquitto(t), "bow", startCamera(t, fullReel()).URL))
	var ready, watching, stopped []time.Duration
	for range 5 {
		began := time.Now()
		n.start()
		ready = append(ready, time.Since(began))
		n.awaitWatching("bow")
		watching = append(watching, time.Since(began))
		began = time.Now()
		n.Stop()
		stopped = append(stopped, time.Since(began))
	}
	t.Logf("medians of 5, to within 20 ms: ready in %v, watching in %v (with up to 1 s for a key frame), stopped in %v",
		quantile(ready, 0.5).Round(time.Millisecond), quantile(watching, 0.5).Round(time.Millisecond), quantile(stopped, 0.5).Round(time.Millisecond))

	n.start()
	testkit.Eventually(t, "a page of history", func() bool {
		n.call(http.MethodPost, "/api/v1/cameras/bow/drill")
		return get[alert.Page](n, "/api/v1/alerts").Next != ""
	})
	n.awaitWatching("bow")
	for _, path := range []string{"/healthz", "/", "/metrics", "/api/v1/status", "/api/v1/system", "/api/v1/cameras", "/api/v1/alerts", "/api/v1/alerts.csv"} {
		times := make([]time.Duration, 200)
		for i := range times {
			began := time.Now()
			n.call(http.MethodGet, path)
			times[i] = time.Since(began)
		}
		t.Logf("%-20s %s", path, spread(times))
	}
}
