package e2e

import (
	"regexp"
	"testing"
	"time"

	"irwatch/internal/testkit"
	"irwatch/internal/testkit/browser"
)

// TestPhotographTheDemo takes the README's picture, demo-day.png, and the others that are needed to judge the design.
func TestPhotographTheDemo(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_SCREENSHOTS")
	page, demo := browser.Start(t), program(t, binary(t), "demo", "--listen", testkit.FreeAddress(t))
	demo.Start()
	link := regexp.MustCompile(`http://\S+token=\S+`)
	testkit.Eventually(t, "the link", func() bool { return link.MatchString(demo.Output()) })
	page.Open(link.FindString(demo.Output()) + "#system")
	// Meanwhile the boats come into view.
	time.Sleep(10 * time.Second)
	page.Resize(1920, 1080)
	page.Click(`nav a[href="#watch"]`)
	page.Sees(".inset", "NM")
	page.Type("a")
	page.Run("document.activeElement.blur()")
	time.Sleep(8 * time.Second)
	for _, width := range []string{"", "phone-"} {
		for _, theme := range []string{"day", "night"} {
			page.Sees(".inset", "")
			page.Photograph("demo-" + width + theme)
			page.Type("n")
			time.Sleep(time.Second)
		}
		page.Resize(390, 844)
		time.Sleep(time.Second)
	}
}
