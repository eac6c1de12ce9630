// Package progress shows how far a long command has come, and measures its pace.
package progress

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Bar is drawn on a terminal, and nowhere else.
type Bar struct{ bar *progressbar.ProgressBar }

// New starts a bar of total steps, or a spinner if the total is not known.
func New(to *os.File, total int, unit string) Bar {
	if !term.IsTerminal(int(to.Fd())) {
		return Bar{}
	}
	if total <= 0 {
		total = -1
	}
	return Bar{progressbar.NewOptions(total,
		progressbar.OptionSetWriter(to), progressbar.OptionShowCount(), progressbar.OptionShowIts(),
		progressbar.OptionSetItsString(unit), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())}
}

// Step counts one more.
func (b Bar) Step() {
	if b.bar != nil {
		_ = b.bar.Add(1) // fails only past the total, which a video may understate
	}
}

// Close removes the bar.
func (b Bar) Close() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}
