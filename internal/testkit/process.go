package testkit

import (
	"bytes"
	"errors"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a program that a test can stop and start again. It is killed when the test ends, and
// its output is shown if the test failed.
type Process struct {
	// Address, if set, is a TCP address that Start waits for the program to listen on.
	Address string
	// Env is added to the test's own environment.
	Env []string
	// Dir is where the program runs: at first, a temporary directory.
	Dir string

	t       testing.TB
	argv    []string
	command *exec.Cmd
	exited  chan struct{}
	output  transcript
}

// NewProcess prepares a program without starting it.
func NewProcess(t testing.TB, program string, args ...string) *Process {
	p := &Process{Dir: t.TempDir(), t: t, argv: append([]string{program}, args...)}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("output of %s:\n%s", program, p.Output())
		}
	})
	return p
}

// Start runs the program.
func (p *Process) Start() {
	p.t.Helper()
	command, exited := exec.Command(p.argv[0], p.argv[1:]...), make(chan struct{})
	command.Dir, command.Env = p.Dir, append(os.Environ(), p.Env...)
	command.Stdout, command.Stderr = &p.output, &p.output
	command.WaitDelay = time.Second
	// A test binary that times out runs no clean-up.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	go func() {
		defer close(exited)
		// That signal comes when the starting thread ends, as any may that another goroutine goes on to lock.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		started <- command.Start()
		_ = command.Wait() // Wait reports the exit code.
	}()
	if err := <-started; err != nil {
		p.t.Fatal(err)
	}
	p.command, p.exited = command, exited
	if p.Address != "" {
		Eventually(p.t, p.argv[0]+" to listen", p.listening)
	}
}

func (p *Process) listening() bool {
	if !p.Running() {
		p.t.Fatalf("%s exited with code %d", p.argv[0], p.Wait())
	}
	connection, err := net.Dial("tcp", p.Address)
	return err == nil && connection.Close() == nil
}

// Running reports whether the program has started and has not yet exited.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.command != nil
	}
}

// PID returns the id of the latest run.
func (p *Process) PID() int { return p.command.Process.Pid }

// Signal signals the program. SIGSTOP freezes it with its connections open, and SIGCONT thaws it.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	if err := p.command.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		p.t.Fatal(err)
	}
}

// Wait waits for the program to exit and returns its code, or -1 if a signal ended it.
func (p *Process) Wait() int {
	p.t.Helper()
	Receive(p.t, p.argv[0]+" to exit", p.exited)
	return p.command.ProcessState.ExitCode()
}

// Stop asks the program to exit and returns its code.
func (p *Process) Stop() int {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Kill ends the program without warning.
func (p *Process) Kill() {
	p.t.Helper()
	if p.Running() {
		p.Signal(syscall.SIGKILL)
		p.Wait()
	}
}

// Output returns what every run has written to either stream.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.text.String()
}

type transcript struct {
	mu   sync.Mutex // guards text
	text bytes.Buffer
}

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(text)
}
