package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"
)

const deviceLinks = "/dev/v4l"

// patience is how long a Camera waits.
type patience struct {
	// stall outlasts a shutter calibration, which stops some cameras for 3 s.
	stall time.Duration
	// start covers the wait for a key frame. It doubles, up to maxStart, while it proves too short.
	start, maxStart time.Duration
	// retry is the pause before another attempt. It doubles up to maxRetry.
	retry, maxRetry time.Duration
}

// Camera keeps a source open for ever. A recording is played at its own pace, in a loop.
type Camera struct {
	config   Config
	log      *slog.Logger
	patience patience

	alias   string // a device's stable path, once seen
	next    int
	elapsed time.Duration
	arrived time.Time
}

// NewCamera returns a camera that does nothing until it is run. See [ServeIfWorker].
func NewCamera(config Config, log *slog.Logger) *Camera {
	p := patience{
		stall: 4 * time.Second,
		start: 12 * time.Second, maxStart: 2 * time.Minute,
		retry: 250 * time.Millisecond, maxRetry: 2 * time.Second,
	}
	if config.FPS > 0 {
		p.stall = max(p.stall, time.Duration(3/config.FPS*float64(time.Second)))
	}
	return &Camera{config: config.tidy(), log: log, patience: p}
}

// Run gives every frame to deliver, which must not block and then owns it, and the cause of each
// failed attempt to fail. Both are called on Run's goroutine, and no cause holds a secret.
// Run returns nil when ctx ends, and an error only if the configuration is invalid.
func (c *Camera) Run(ctx context.Context, deliver func(Frame), fail func(error)) error {
	if err := c.config.Validate(); err != nil {
		return err
	}
	start, retry := c.patience.start, c.patience.retry
	for ctx.Err() == nil {
		began, before := time.Now(), c.next
		if cause := c.attempt(ctx, start, deliver); ctx.Err() == nil {
			fail(cause)
		}
		if c.next > before && c.arrived.Sub(began) > c.patience.maxRetry {
			retry = c.patience.retry
		} else if c.next == before && time.Since(began) >= start {
			start = min(2*start, c.patience.maxStart)
		}
		select {
		case <-ctx.Done():
		case <-time.After(retry):
			retry = min(2*retry, c.patience.maxRetry)
		}
	}
	return nil
}

// attempt delivers frames from one worker until it fails or falls silent.
func (c *Camera) attempt(ctx context.Context, wait time.Duration, deliver func(Frame)) (err error) {
	config := c.config
	if config.kind() == kindDevice {
		config.Source = c.findDevice()
	}
	worker, err := startWorker(ctx, order{Config: config}, c.log)
	if err != nil {
		return err
	}
	defer func() { err = worker.stop(err) }()
	in := &wire{pipe: worker.results}
	var offset time.Duration
	for first := true; ; first, wait = false, c.patience.stall {
		if err := worker.results.SetReadDeadline(time.Now().Add(wait)); err != nil {
			return err
		}
		frame, err := in.receive()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("no picture for %v", wait)
		} else if err != nil {
			return err
		}
		if first && c.next > 0 {
			offset = c.elapsed + frame.Arrived.Sub(c.arrived)
		}
		frame.Index, frame.Elapsed = c.next, offset+frame.Elapsed
		c.next, c.elapsed, c.arrived = c.next+1, frame.Elapsed, frame.Arrived
		deliver(frame)
	}
}

// findDevice follows a camera that comes back from replugging under another number.
func (c *Camera) findDevice() string {
	if _, err := os.Stat(c.alias); err == nil {
		return c.alias
	}
	c.alias = cmp.Or(stablePath(c.config.Source, deviceLinks), c.alias)
	return c.config.Source
}
