package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"irwatch/internal/alert"
	"irwatch/internal/testkit"
	"irwatch/publish/webrtc/wheptest"
)

// These are troubles that users of similar programs have reported, and that only the whole daemon can show.

func TestAShutterCalibrationNeitherAlarmsNorRenamesTheContact(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_LONG")
	scene := lightScene(80)
	scene.Targets[0].SpeedKn = 0 // The reel waits for the shutter, as a moving boat would not.
	broker, bow := testkit.Mosquitto(t), startCamera(t, shoot(scene, 30*time.Second))
	heard := subscribeAlerts(t, broker.Address)
	startNode(t, watching(broker, "bow", bow.URL))
	boat := heard.awaitNew("bow", alert.Contact)
	heard.await("the track to settle", func(m alert.Message) bool { return m.ID == boat.ID && m.Type == alert.Update })

	bow.shut.Store(true)
	time.Sleep(3 * time.Second)
	bow.shut.Store(false)
	settled := time.Now().Add(2 * time.Second)
	heard.await("a later message", func(m alert.Message) bool { return m.Time.After(settled) })
	if others := heard.alerts(func(m alert.Message) bool { return m.Seq > boat.Seq && (m.ID != boat.ID || m.Type == alert.End) }); len(others) > 0 {
		t.Errorf("the boat's alert should just have gone on, but: %+v", others)
	}
}

func TestACameraThatHangsWhileItIsOpenedIsTriedAgain(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_LONG")
	t.Parallel()
	broker, bow := testkit.Mosquitto(t), startCamera(t, boatReel())
	bow.hangOnce.Store(true)
	heard := subscribeAlerts(t, broker.Address)
	n := startNode(t, watching(broker, "bow", bow.URL))
	heard.awaitEnd(heard.awaitNew("bow", alert.Blind).ID)
	if workers := n.workers(); len(workers) != 1 {
		t.Errorf("the hung worker should be gone: %v", workers)
	}
}

// The address arrives, as from a slow DHCP server, in a network namespace that has nothing but loopback.
func TestVideoIsOfferedAtAnAddressThatCameAfterTheStart(t *testing.T) {
	t.Parallel()
	const isolated, late = "IRWATCH_TEST_ISOLATED", "127.0.0.2"
	ip := testkit.Tool(t, "ip")
	if os.Getenv(isolated) == "" {
		requireNamespaces(t)
		again := exec.Command("unshare", "--map-root-user", "--net", os.Args[0], "-test.run", "^"+t.Name()+"$")
		again.Env = append(os.Environ(), isolated+"=1", "IRWATCH_BINARY="+binary(t))
		if output, err := again.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	configure := func(args string) {
		if output, err := exec.Command(ip, strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("ip %s: %s", args, output)
		}
	}
	configure("link set lo up")
	n := newNode(t, "")
	n.preamble = strings.Replace(n.preamble, "webrtc: {listen: 127.0.0.1", "webrtc: {listen: 0.0.0.0", 1)
	n.configure("cameras: [{name: bow, source: none.mp4}]")
	n.start()
	configure("address add " + late + "/8 dev lo")
	var answer string
	viewer, err := wheptest.Watch(func(offer string) (_ string, err error) {
		answer, err = wheptest.HTTP(n.URL+"/whep/bow", n.Token)(offer)
		return answer, err
	})
	if err != nil {
		t.Fatal(err)
	}
	defer viewer.Close()
	for _, protocol := range []string{"udp", "tcp"} {
		if !regexp.MustCompile(protocol + ` \d+ ` + late + " ").MatchString(answer) {
			t.Errorf("no %s candidate at %s in:\n%s", protocol, late, answer)
		}
	}
}

func requireNamespaces(t testing.TB) {
	if output, err := exec.Command("unshare", "--map-root-user", "--mount", "--net", "true").CombinedOutput(); err != nil {
		t.Skipf("needs user namespaces: %s", output)
	}
}
