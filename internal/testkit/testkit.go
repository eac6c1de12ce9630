// Package testkit gives tests free ports, patient waits, the shared data and real peers on loopback.
package testkit

import (
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Patience is how long a wait lasts. It only has to end a test that would otherwise hang.
const Patience = 60 * time.Second

// Eventually waits until done returns true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Receive returns the channel's next value, and fails the test if none comes.
func Receive[T any](t testing.TB, what string, values <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-values:
	case <-time.After(Patience):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}

var portsGiven sync.Map

// FreeAddress returns "127.0.0.1:port" for a port that is free for both TCP and UDP. It lies below
// the kernel's ephemeral range, so no outgoing connection takes it while a peer is restarting.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 1000 {
		address := "127.0.0.1:" + strconv.Itoa(12000+rand.IntN(20000))
		if _, given := portsGiven.LoadOrStore(address, true); !given && isFree(address) {
			return address
		}
	}
	t.Fatal("no free port on loopback")
	return ""
}

func isFree(address string) bool {
	// A process forked just now would hold these sockets until its exec, and the port with them.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	stream, err := net.Listen("tcp", address)
	if err != nil {
		return false
	}
	defer stream.Close()
	datagrams, err := net.ListenPacket("udp", address)
	return err == nil && datagrams.Close() == nil
}

// Root returns the top of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns a path under ../shared, which holds footage that may not be redistributed. It
// skips the test where the path is absent.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(), "..", "shared", path)
	if _, err := os.Stat(full); err != nil {
		t.Skipf("needs ../shared/%s", path)
	}
	return full
}

// OptIn returns an environment variable, and skips the test unless it is set.
func OptIn(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("set %s to run this", variable)
	}
	return value
}

// Long reports whether tests are to run at their full length.
func Long() bool { return os.Getenv("IRWATCH_LONG") != "" }

// Logger returns a logger whose records go to the test's output.
func Logger(t testing.TB) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelDebug}))
}

// WriteFile writes a file in a new temporary directory and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
