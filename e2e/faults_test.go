package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"irwatch/internal/alert"
	"irwatch/internal/config"
	"irwatch/internal/contact"
	"irwatch/internal/daemon"
	"irwatch/internal/logging"
	"irwatch/internal/testkit"
)

const (
	alarmWithin    = 5 * time.Second
	recoveryWithin = 10 * time.Second
)

// ship has a bow camera behind MediaMTX, which suffers the faults, and a stern camera, which must not.
type ship struct {
	*node
	broker, relay *testkit.Process
	bow           *camera
	heard         *subscriber
	yaml          string
	lastBefore    int64 // the number of the last alert before the fault
	sternWorker   int
	clockError    atomic.Int64
}

// fault is something that goes wrong, and the alarm that it should raise.
type fault struct {
	// quick faults are part of every run. The others need IRWATCH_LONG.
	quick  bool
	causes []string
	// launch starts the node, if that takes more than startNode.
	launch func(*ship)
	// atBoot says that the fault is there before the node starts.
	atBoot     bool
	begin, end func(*ship)
}

var faults = map[string]fault{
	"camera killed": {
		quick: true, causes: []string{string(contact.Lost)},
		begin: func(s *ship) { s.relay.Kill() },
		end:   func(s *ship) { s.relay.Start() },
	},
	"camera frozen": {
		causes: []string{string(contact.Frozen), string(contact.Lost)},
		begin:  func(s *ship) { s.relay.Signal(syscall.SIGSTOP) },
		end:    func(s *ship) { s.relay.Signal(syscall.SIGCONT) },
	},
	"camera late to boot": {
		causes: []string{string(contact.Lost)}, atBoot: true,
		begin: func(s *ship) { s.relay.Kill() },
		end:   func(s *ship) { s.relay.Start() },
	},
	"damaged packets": {
		causes: []string{string(contact.Frozen), string(contact.Lost)},
		begin:  func(s *ship) { s.bow.damaged.Store(true) },
		end:    func(s *ship) { s.bow.damaged.Store(false) },
	},
	"worker killed": {
		quick: true, causes: []string{string(contact.Lost)}, launch: (*ship).launchBowLast,
		begin: func(s *ship) { s.signalBowWorker(syscall.SIGKILL) },
	},
	"worker hung": {
		causes: []string{string(contact.Frozen), string(contact.Lost)}, launch: (*ship).launchBowLast,
		begin: func(s *ship) { s.signalBowWorker(syscall.SIGSTOP) },
	},
	"broker away": {
		quick: true, causes: []string{alert.BrokerAway},
		begin: func(s *ship) { s.broker.Stop() },
		end:   func(s *ship) { s.broker.Start() },
	},
	"inference failing": {
		quick: true, causes: []string{string(contact.NoDetector)},
		launch: func(s *ship) { s.node = startNode(s.t, s.yaml+"detect: {model: "+brittleModel(s.t)+"}\n") },
		begin:  func(s *ship) { s.bow.reel.Store(flareReel()) },
		end: func(s *ship) {
			s.call(http.MethodGet, "/api/v1/cameras/bow/picture") // The picture still flows.
			s.bow.reel.Store(boatReel())
		},
	},
	"disk full": {
		causes: []string{alert.DiskFull}, launch: (*ship).launchOnSmallDisk, begin: (*ship).fillDisk,
		end: func(s *ship) {
			s.call(http.MethodPost, "/api/v1/cameras/bow/drill")
			s.heard.awaitNew("bow", alert.Drill) // Alerts still go out.
			_ = os.Remove(s.inside(filepath.Join(s.DataDir, "ballast")))
		},
	},
	"clock stepped forward": {
		causes: []string{alert.ClockStepped}, launch: (*ship).launchWithOwnClock,
		begin: func(s *ship) { s.clockError.Store(int64(24 * time.Hour)) },
	},
	"clock stepped back": {
		causes: []string{alert.ClockStepped}, launch: (*ship).launchWithOwnClock,
		begin: func(s *ship) { s.clockError.Store(int64(-24 * time.Hour)) },
	},
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for name, f := range faults {
		t.Run(name, func(t *testing.T) {
			if !f.quick {
				testkit.OptIn(t, "IRWATCH_LONG")
			}
			t.Parallel()
			f.suffer(t)
		})
	}
}

func (f fault) suffer(t *testing.T) {
	s := newShip(t)
	began := f.inflict(s)
	sternBefore := s.health("stern")
	var alarm alert.Record
	testkit.Eventually(t, "the alarm", func() bool {
		active := get[struct{ Alerts []alert.Record }](s.node, "/api/v1/status").Alerts
		i := slices.IndexFunc(active, func(r alert.Record) bool { return slices.Contains(f.causes, r.Cause) && r.Number > s.lastBefore })
		if i >= 0 {
			alarm = active[i]
		}
		return i >= 0
	})
	raised := time.Since(began)

	long := testkit.Long()
	if f.end != nil {
		if long {
			time.Sleep(8 * time.Second) // Long enough for every retry to have backed off.
		}
		if ended := s.heard.alerts(func(m alert.Message) bool { return m.ID == alarm.ID && m.Type == alert.End }); len(ended) > 0 {
			t.Errorf("the alarm ended before the fault did")
		}
		f.end(s)
	}
	mended := time.Now()
	end := s.heard.awaitEnd(alarm.ID)
	recovered := time.Since(mended)
	s.heard.await("the alarm's first message", func(m alert.Message) bool { return m.ID == alarm.ID && m.Type == alert.New })
	s.heard.await("the boat to be seen again", func(m alert.Message) bool {
		return m.Seq > end.Seq && m.Camera == "bow" && m.Kind == alert.Contact && m.Type != alert.End
	})

	dropped := s.health("stern").Dropped - sternBefore.Dropped
	others := s.heard.alerts(func(m alert.Message) bool {
		return m.Cause != "" && m.ID != alarm.ID && m.Type == alert.New && m.Seq > s.lastBefore
	})
	t.Logf("%q after %.1f s, recovered in %.1f s; the other camera dropped %d frames", alarm.Summary, raised.Seconds(), recovered.Seconds(), dropped)
	// A busy machine can miss any of these, so only the long run, which wants a quiet one, holds it to them.
	if long && (raised > alarmWithin || recovered > recoveryWithin || dropped > 0 || len(others) > 0) {
		t.Errorf("want an alarm within %v, recovery within %v, no drops and no other alarm; others: %+v", alarmWithin, recoveryWithin, others)
	}
}

func newShip(t *testing.T) *ship {
	s := &ship{node: &node{t: t}, broker: testkit.Mosquitto(t), bow: startCamera(t, boatReel())}
	var source string
	s.relay, source = s.bow.relay(t)
	s.heard = subscribeAlerts(t, s.broker.Address)
	s.yaml = watching(s.broker, "stern", startCamera(t, boatReel()).URL, "bow", source)
	return s
}

// inflict starts the node and the fault, in the fault's order, and returns when both were under way.
func (f fault) inflict(s *ship) time.Time {
	if f.atBoot {
		f.begin(s)
	}
	if f.launch != nil {
		f.launch(s)
	} else {
		s.node = startNode(s.t, s.yaml)
	}
	if f.atBoot {
		return time.Now()
	}
	s.awaitWatching("bow", "stern")
	s.heard.awaitNew("bow", alert.Contact)
	s.lastBefore = get[alert.Page](s.node, "/api/v1/alerts").Alerts[0].Number
	began := time.Now()
	f.begin(s)
	return began
}

// launchBowLast adds the bow camera by a reload, which tells its worker from the other.
func (s *ship) launchBowLast() {
	withoutBow, _, _ := strings.Cut(s.yaml, "  - name: bow")
	s.node = startNode(s.t, withoutBow)
	s.awaitWatching("stern")
	s.sternWorker = s.workers()[0]
	s.reload(s.yaml)
}

func (s *ship) signalBowWorker(signal syscall.Signal) {
	pids := slices.DeleteFunc(s.workers(), func(pid int) bool { return pid == s.sternWorker })
	if len(pids) != 1 || syscall.Kill(pids[0], signal) != nil {
		s.t.Fatalf("cannot signal the bow camera's worker among %v", pids)
	}
}

// launchOnSmallDisk mounts a file system over the data directory, in a namespace that only the node sees.
func (s *ship) launchOnSmallDisk() {
	requireNamespaces(s.t)
	s.node = newNode(s.t, s.yaml, "unshare", "--map-root-user", "--mount",
		"sh", "-c", `mkdir "$DATA" && mount -t tmpfs -o size=32m disk "$DATA" && exec "$@"`, "sh")
	s.Env = append(s.Env, "DATA="+s.DataDir)
	s.start()
}

func (s *ship) fillDisk() {
	if err := os.WriteFile(s.inside(filepath.Join(s.DataDir, "ballast")), make([]byte, 32<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		s.t.Fatalf("the disk did not fill: %v", err)
	}
}

// launchWithOwnClock runs the daemon within the test, since a test may not set the machine's clock.
func (s *ship) launchWithOwnClock() {
	s.node = newNode(s.t, s.yaml)
	loaded, err := config.Load(s.ConfigPath)
	if err != nil {
		s.t.Fatal(err)
	}
	d, err := daemon.Open(loaded, daemon.Options{
		Log: testkit.Logger(s.t), Secrets: new(logging.Secrets),
		Now: func() time.Time { return time.Now().Round(0).Add(time.Duration(s.clockError.Load())) },
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.Token, _ = d.Console().Invite("test")
	var running sync.WaitGroup
	running.Go(func() {
		if err := d.Run(s.t.Context()); err != nil {
			s.t.Error(err)
		}
	})
	s.t.Cleanup(running.Wait)
}
