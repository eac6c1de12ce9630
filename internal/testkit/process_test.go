package testkit

import (
	"runtime"
	"testing"
)

func TestAProcessOutlivesTheThreadThatStartedIt(t *testing.T) {
	t.Parallel()
	// The main thread never ends, so one try could pass by luck.
	for range 3 {
		p := NewProcess(t, "sleep", "0.2")
		started := make(chan struct{})
		go func() {
			defer close(started)
			runtime.LockOSThread()
			p.Start()
		}()
		<-started
		if code := p.Wait(); code != 0 {
			t.Fatalf("exit code %d", code)
		}
	}
}
