// Package e2e tests the built program as its users meet it, among real peers on loopback.
//
// IRWATCH_LONG=1 adds the whole fault suite, IRWATCH_SOAK=30m the soak, and IRWATCH_MEASURE=1 the measurements.
package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"irwatch/capture"
	"irwatch/internal/auth"
	"irwatch/internal/contact"
	"irwatch/internal/testkit"
)

var buildDir string

func TestMain(m *testing.M) {
	capture.ServeIfWorker()
	m.Run()
	os.RemoveAll(buildDir)
}

// build compiles the program once, with the race detector if the tests have it. IRWATCH_BINARY
// names one to test instead.
var build = sync.OnceValues(func() (path string, err error) {
	if path = os.Getenv("IRWATCH_BINARY"); path != "" {
		return path, nil
	}
	if buildDir, err = os.MkdirTemp("", "irwatch-e2e-"); err != nil {
		return "", err
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	path = filepath.Join(buildDir, "irwatch")
	if output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-o", path, "irwatch/cmd/irwatch").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	// One test runs it as another user.
	return path, os.Chmod(buildDir, 0o755)
})

func binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var crashed = regexp.MustCompile(`DATA RACE|(?m)^panic: |^fatal error: |SIGSEGV|SIGABRT`)

// program prepares a run of irwatch, or of a wrapper around it, and fails the test if that crashes.
func program(t testing.TB, argv ...string) *testkit.Process {
	p := testkit.NewProcess(t, argv[0], argv[1:]...)
	// A program built with the race detector otherwise sleeps for a second as it exits.
	p.Env = []string{"GORACE=atexit_sleep_ms=0"}
	t.Cleanup(func() {
		if sign := crashed.FindString(p.Output()); sign != "" {
			t.Errorf("the output holds %q", sign)
		}
	})
	return p
}

// irwatch runs a command to its end.
func irwatch(t testing.TB, args ...string) (output string, code int) {
	t.Helper()
	p := program(t, append([]string{binary(t)}, args...)...)
	p.Start()
	code = p.Wait()
	return p.Output(), code
}

// node is "irwatch run" under the name bridge, with a data directory and ports of its own.
type node struct {
	*testkit.Process
	t          testing.TB
	URL, Token string // the console, and an operator's token for it
	DataDir    string
	ConfigPath string
	preamble   string
}

// newNode prepares a node from the rest of its configuration. A wrapper is a command to run it under.
func newNode(t testing.TB, yaml string, wrapper ...string) *node {
	t.Helper()
	address, folder := testkit.FreeAddress(t), t.TempDir()
	n := &node{t: t, URL: "http://" + address, DataDir: filepath.Join(folder, "data"), ConfigPath: filepath.Join(folder, "config.yaml")}
	n.preamble = fmt.Sprintf("node: bridge\ndata_dir: %s\nhttp: {listen: %s}\nwebrtc: {listen: %s}\n", n.DataDir, address, testkit.FreeAddress(t))
	n.configure(yaml)
	n.Process = program(t, append(wrapper, binary(t), "run", "--config", n.ConfigPath)...)
	n.Address = address
	return n
}

// startNode runs a node, and returns once it is ready.
func startNode(t testing.TB, yaml string) *node {
	t.Helper()
	n := newNode(t, yaml)
	n.start()
	return n
}

// start runs the node, again if it has been stopped, and waits until it is ready.
func (n *node) start() {
	n.t.Helper()
	n.awaitLog("msg=ready", n.Start)
	if n.Token == "" {
		var credential auth.Credential
		credential, n.Token = auth.NewToken(auth.Identity{Name: "test", Role: auth.Operator})
		if err := (auth.Accounts{DataDir: n.inside(n.DataDir)}).Add(credential); err != nil {
			n.t.Fatal(err)
		}
	}
}

// inside returns a path as the node sees it, which differs if it has mounts of its own.
func (n *node) inside(path string) string { return fmt.Sprintf("/proc/%d/root%s", n.PID(), path) }

func (n *node) configure(yaml string) {
	n.t.Helper()
	if err := os.WriteFile(n.ConfigPath, []byte(n.preamble+yaml), 0o600); err != nil {
		n.t.Fatal(err)
	}
}

// reload replaces the rest of the configuration, and returns what the node logged about it.
func (n *node) reload(yaml string) string {
	n.t.Helper()
	n.configure(yaml)
	return n.awaitLog(`msg=reloaded|msg="reload refused`, func() { n.Signal(syscall.SIGHUP) })
}

// awaitLog does something, waits for the log to match a pattern, and returns what was logged meanwhile.
func (n *node) awaitLog(pattern string, cause func()) (logged string) {
	n.t.Helper()
	before, wanted := len(n.Output()), regexp.MustCompile(pattern)
	cause()
	testkit.Eventually(n.t, "the log to match "+pattern, func() bool {
		running := n.Running()
		if logged = n.Output()[before:]; !running && !wanted.MatchString(logged) {
			n.t.Fatalf("the node exited without logging %s", pattern)
		}
		return wanted.MatchString(logged)
	})
	return logged
}

// call makes a request with the node's token, and returns the body of a reply that must be a success.
func (n *node) call(method, path string) string {
	n.t.Helper()
	request, err := http.NewRequest(method, n.URL+path, nil)
	if err != nil {
		n.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+n.Token)
	reply, err := (&http.Client{Timeout: testkit.Patience}).Do(request)
	if err != nil {
		n.t.Fatal(err)
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode >= http.StatusMultipleChoices {
		n.t.Fatalf("%s %s: %s %s %v", method, path, reply.Status, text, err)
	}
	return string(text)
}

// get decodes a JSON reply.
func get[T any](n *node, path string) (value T) {
	n.t.Helper()
	if err := json.Unmarshal([]byte(n.call(http.MethodGet, path)), &value); err != nil {
		n.t.Fatal(err)
	}
	return value
}

func (n *node) health(camera string) contact.Health {
	n.t.Helper()
	for _, health := range get[struct{ Cameras []contact.Health }](n, "/api/v1/cameras").Cameras {
		if health.Camera == camera {
			return health
		}
	}
	return contact.Health{}
}

// awaitWatching waits until each camera is keeping watch, at its full rate or not.
func (n *node) awaitWatching(cameras ...string) {
	n.t.Helper()
	for _, camera := range cameras {
		testkit.Eventually(n.t, camera+" to be watching", func() bool {
			sight := n.health(camera).Sight
			return sight == contact.Watching || sight == contact.Slowed
		})
	}
}

// metric sums the series whose name and labels start as given.
func (n *node) metric(prefix string) (sum float64) {
	n.t.Helper()
	found := regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(prefix)+`.*`).FindAllString(n.call(http.MethodGet, "/metrics"), -1)
	if len(found) == 0 {
		n.t.Fatalf("no metric starts with %s", prefix)
	}
	for _, series := range found {
		value, _ := strconv.ParseFloat(series[strings.LastIndexByte(series, ' ')+1:], 64)
		sum += value
	}
	return sum
}

// workers returns the ids of the node's capture processes.
func (n *node) workers() (pids []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", n.PID()))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}
