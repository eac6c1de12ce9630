package progress

import (
	"syscall"
	"time"
)

// Stopwatch times a job by the clock, and by what all the process's threads have used.
type Stopwatch struct {
	began time.Time
	cpu   time.Duration
}

// Start returns a running stopwatch.
func Start() Stopwatch { return Stopwatch{time.Now(), cpuTime()} }

// Rates returns how many things a second have been done since the start, and the CPU milliseconds that each took.
func (s Stopwatch) Rates(done int) (perSecond, cpuMS float64) {
	return float64(done) / time.Since(s.began).Seconds(), 1e3 * (cpuTime() - s.cpu).Seconds() / float64(max(done, 1))
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
