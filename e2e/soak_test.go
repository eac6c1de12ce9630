package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"irwatch/internal/alert"
	"irwatch/internal/contact"
	"irwatch/internal/testkit"
	"irwatch/publish/webrtc/wheptest"
)

// gauges are what must stay flat, each with the growth that is put down to noise.
var gauges = []struct {
	name  string
	slack float64
	read  func(*node) float64
}{
	{"memory of all processes, MB", 15, func(n *node) float64 { return n.usage().anonymousMB }},
	{"threads of all processes", 5, func(n *node) float64 { return n.usage().threads }},
	{"descriptors of all processes", 4, func(n *node) float64 { return n.usage().descriptors }},
	{"goroutines", 4, func(n *node) float64 { return n.metric("go_goroutines") }},
	// The collector's goal follows the live heap, where the heap in use swings with each cycle.
	{"Go heap goal, MB", 6, func(n *node) float64 { return n.metric("go_memstats_next_gc_bytes") / 1e6 }},
}

// TestSoak repeats a round in which cameras, viewers and the broker come and go, and reads the gauges
// at the same point of each. The first quarter of the rounds is the warm-up.
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(testkit.OptIn(t, "IRWATCH_SOAK"))
	if err != nil {
		t.Fatal(err)
	}
	s := newShip(t)
	s.node = startNode(t, s.yaml)
	s.awaitWatching("bow", "stern")
	readings := make([][]float64, len(gauges))
	rounds := 0
	for end := time.Now().Add(length); time.Now().Before(end) || rounds < 4; rounds++ {
		s.comeAndGo(rounds)
		for i, gauge := range gauges {
			readings[i] = append(readings[i], gauge.read(s.node))
		}
	}
	t.Logf("%d rounds, %d alert messages", rounds, len(s.heard.deliveries()))
	for i, gauge := range gauges {
		early, late := quantile(readings[i][rounds/4:rounds/2], 0.5), quantile(readings[i][rounds*3/4:], 0.5)
		t.Logf("%-30s median %6.1f in the second quarter, %6.1f in the last", gauge.name, early, late)
		if late > early+gauge.slack {
			t.Errorf("%s grew: %.0f", gauge.name, readings[i])
		}
	}
	if code := s.Stop(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func (s *ship) comeAndGo(round int) {
	// A new name each time shows up whatever is kept by name.
	visitor := fmt.Sprint("visitor", round)
	s.reload(s.yaml + fmt.Sprintf("  - {name: %s, source: %s, geometry: {fov_deg: 24, height_m: 10}}\n", visitor, s.bow.URL))
	var viewers []*wheptest.Viewer
	for _, camera := range []string{"bow", "bow", "stern", visitor} {
		viewers = append(viewers, s.view(camera))
	}
	for _, viewer := range viewers {
		testkit.Eventually(s.t, "video", func() bool { return viewer.Received.Load() > 10 })
	}

	s.relay.Kill()
	s.broker.Stop()
	testkit.Eventually(s.t, "the bow camera to be lost", func() bool { return s.health("bow").Sight == contact.Lost })
	s.call(http.MethodPost, "/api/v1/cameras/stern/drill")
	s.relay.Start()
	s.broker.Start()
	s.heard.awaitNew(visitor, alert.Contact)
	s.awaitWatching("bow")

	s.reload(s.yaml)
	for _, viewer := range viewers {
		viewer.Close()
	}
	s.call(http.MethodGet, "/api/v1/cameras/bow/picture")
	s.call(http.MethodGet, "/api/v1/alerts.csv")
	s.call(http.MethodPost, "/api/v1/alerts/acknowledge")
	testkit.Eventually(s.t, "the viewers to be gone", func() bool { return get[struct{ Viewers int }](s.node, "/api/v1/system").Viewers == 0 })
}
