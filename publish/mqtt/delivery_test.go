package mqtt

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"irwatch/internal/alert"
	"irwatch/internal/testkit"
)

func TestABrokerThatIsLateToStartGetsEverythingInOrder(t *testing.T) {
	t.Parallel()
	broker := testkit.Mosquitto(t)
	s := subscribe(t, broker.Address, "irwatch/+/+/alert")
	broker.Stop()
	n := start(t, using(broker.Address))
	n.flashes(2 * window)
	testkit.Eventually(t, "the alarm", n.brokerAway(true))
	if count := strings.Count(n.logs.String(), `cause="connect: connection refused"`); count != 1 || n.Status().Pending < 4*window {
		t.Errorf("the cause was logged %d times, with %+v", count, n.Status())
	}
	broker.Start()
	checkLives(t, s.alerts("bridge", 4*window+2))
	for i, payload := range s.payloads("/alert") {
		if !strings.Contains(payload, fmt.Sprintf(`"seq":%d,`, i+1)) {
			t.Fatalf("message %d is %s", i+1, payload)
		}
	}
}

func TestAPublishThatAFrozenBrokerNeverAcknowledgedIsSentAgain(t *testing.T) {
	t.Parallel()
	broker := testkit.Mosquitto(t)
	s := subscribe(t, broker.Address, "irwatch/+/+/alert")
	broker.Stop() // which saves the subscriber's session
	broker.Start()
	n := start(t, using(broker.Address)).connected(t)
	broker.Signal(syscall.SIGSTOP)
	n.flashes(3)
	testkit.Eventually(t, "the alarm", n.brokerAway(true))
	if status := n.Status(); status.Connected || status.Pending < 6 {
		t.Errorf("%+v", status)
	}
	broker.Kill()
	broker.Start()
	checkLives(t, s.alerts("bridge", 8))
}

func TestASubscriberThatWasAwayCanAskForAReplay(t *testing.T) {
	t.Parallel()
	broker := testkit.Mosquitto(t)
	n := start(t, using(broker.Address))
	n.flashes(3)
	testkit.Eventually(t, "delivery", func() bool { return n.desk.Outbox().Progress().Delivered == 6 })
	s := subscribe(t, broker.Address, "irwatch/+/+/alert")
	s.publish("irwatch/bridge/command", `{"action":"replay","seq":1}`)
	checkLives(t, s.alerts("bridge", 6))
}

// runUntilKilled is a node in a process of its own, with contacts coming and going. It prints each alert once that is stored.
func runUntilKilled(broker string) {
	n, err := openNode("bridge", ".", using(broker), "bow")
	if err != nil {
		log.Fatal(err)
	}
	events, _ := n.desk.Subscribe()
	frames := time.NewTicker(10 * time.Millisecond)
	for frame := 0; ; {
		select {
		case <-frames.C:
			frame++
			n.show(boat(1 + frame/4))
		case event := <-events:
			if event.Alert != nil {
				fmt.Println("stored", event.Alert.ID)
			}
		}
	}
}

func TestNoStoredAlertIsLostToKillsAndOutages(t *testing.T) {
	t.Parallel()
	broker := testkit.Mosquitto(t)
	s := subscribe(t, broker.Address, "irwatch/+/+/alert")
	status := subscribe(t, broker.Address, "irwatch/+/status")
	self, err := os.Executable()
	must(t, err)
	victim := testkit.NewProcess(t, self)
	victim.Env = []string{"IRWATCH_TEST_BROKER=" + broker.Address}
	victim.Start()
	status.latest("status", online)
	victim.Kill()
	status.latest("status", offline) // the will

	random := rand.New(rand.NewPCG(6, 2))
	moment := func() { time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond) }
	kills, outages := 50, 0
	if testkit.Long() {
		kills = 200
	}
	for range kills {
		printed := len(victim.Output())
		victim.Start()
		if random.IntN(8) > 0 { // otherwise it dies while starting
			testkit.Eventually(t, "alerts to flow", func() bool { return len(victim.Output()) > printed })
		}
		if moment(); !broker.Running() {
			broker.Start()
		} else if random.IntN(3) > 0 {
			broker.Stop()
			outages++
			if moment(); random.IntN(4) > 0 {
				broker.Start()
			}
		}
		moment()
		victim.Kill()
	}
	if !broker.Running() {
		broker.Start()
	}

	n := startIn(t, "bridge", victim.Dir, using(broker.Address), "bow").connected(t)
	messages := s.alerts("bridge", n.lastSeq())
	ends, interrupted := checkLives(t, messages), 0
	for id, end := range ends {
		if _, err := n.desk.Get(id); err != nil {
			t.Errorf("sent without being stored: %v", err)
		}
		if end.Ending == alert.Interrupted {
			interrupted++
		}
	}
	for line := range strings.Lines(victim.Output()) {
		if _, sent := ends[strings.TrimSpace(strings.TrimPrefix(line, "stored "))]; !sent {
			t.Errorf("never sent: %s", line)
		}
	}
	if interrupted == 0 {
		t.Error("no kill caught an alert open")
	}
	t.Logf("%d kills, %d outages: %d alerts (%d interrupted) in %d messages, with %d repeats",
		kills, outages, len(ends), interrupted, len(messages), len(s.payloads("/alert"))-len(messages))
}

// radio is a link that, while cut, swallows what is sent over it and tells neither end.
type radio struct {
	net.Listener
	cut atomic.Bool
}

func newRadio(t *testing.T, to string) *radio {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &radio{Listener: listener}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", to)
			if err != nil {
				_ = near.Close()
				continue
			}
			running.Go(func() { r.carry(near, far) })
			running.Go(func() { r.carry(far, near) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return r
}

// carry drops a connection that has lost data when it is next used, as the far end of a real link would.
func (r *radio) carry(from io.Reader, to net.Conn) {
	defer to.Close()
	buffer := make([]byte, 1<<16)
	for broken := false; ; {
		n, err := from.Read(buffer)
		switch cut := r.cut.Load(); {
		case err != nil || broken && !cut:
			return
		case cut:
			broken = true
		default:
			_, _ = to.Write(buffer[:n]) // a failure shows in the other direction's Read
		}
	}
}

func TestThreeNodesBehindABridgeThatIsCut(t *testing.T) {
	t.Parallel()
	outage := 2 * time.Second
	if testkit.Long() {
		outage = time.Minute
	}
	page, err := os.ReadFile("../../docs/fleet.md")
	must(t, err)
	documented := string(regexp.MustCompile("(?s)```conf\n(.*?)```").FindSubmatch(page)[1])

	shore := testkit.Mosquitto(t)
	ashore := subscribe(t, shore.Address, "#")
	link := newRadio(t, shore.Address)
	bridge := regexp.MustCompile(`(?m)^address .*$`).ReplaceAllString(documented, "address "+link.Addr().String())
	ship := testkit.Mosquitto(t, bridge)
	ashore.latest("ships/aurora/link", "1")
	var nodes []*node
	for _, name := range []string{"aurora-bow", "aurora-mast", "aurora-stern"} {
		nodes = append(nodes, startIn(t, name, t.TempDir(), using(ship.Address), "thermal"))
		ashore.latest(name+"/status", online)
	}
	frame := 0
	sail := func(length time.Duration) {
		for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
			frame++
			for _, n := range nodes {
				n.show(boat(1 + frame/5))
			}
		}
	}

	sail(time.Second / 2)
	link.cut.Store(true)
	sail(outage / 2)
	heard := len(ashore.payloads("/alert"))
	sail(outage / 2)
	if len(ashore.payloads("/alert")) != heard {
		t.Fatal("the cut let alerts through")
	}
	link.cut.Store(false)
	sail(time.Second / 2)
	testkit.Eventually(t, "the bridge", func() bool {
		nodes[0].flashes(1) // traffic, by which it finds that its connection is dead
		time.Sleep(100 * time.Millisecond)
		return len(ashore.payloads("/alert")) > heard
	})

	ashore.publish("irwatch/aurora-mast/command", `{"action":"drill"}`)
	ashore.latest("aurora-mast/reply", `"ok":true`)
	ids := map[string]bool{}
	for _, n := range nodes {
		n.stop()
		name := n.desk.Node()
		ends := checkLives(t, ashore.alerts(name, n.lastSeq()))
		for id, end := range ends {
			if ids[id] || end.Kind == alert.Drill && name != "aurora-mast" {
				t.Errorf("%s sent %+v", name, end)
			}
			ids[id] = true
		}
		t.Logf("%s: all %d messages of %d alerts arrived", name, n.lastSeq(), len(ends))
	}
	if len(ids) < 3*(frame/5) {
		t.Errorf("%d alerts from %d frames", len(ids), frame)
	}
}
