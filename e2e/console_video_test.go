package e2e

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"irwatch/internal/alert"
	"irwatch/internal/h264"
	"irwatch/internal/sim"
	"irwatch/internal/testkit"
	"irwatch/internal/testkit/browser"
)

// footage is pictures, with where the targets really are in each.
type footage struct {
	fps      int
	pictures []*image.Gray
	labels   [][]sim.Label
}

func simulatedFootage(scene sim.Scene, length time.Duration) footage {
	scene.Camera.RollPeriod = length
	f, simulator := footage{fps: int(scene.FPS)}, sim.New(scene)
	for n := range int(length.Seconds() * scene.FPS) {
		f.pictures = append(f.pictures, simulator.NewPicture())
		f.labels = append(f.labels, slices.Clone(simulator.Render(n, f.pictures[n]).Labels))
	}
	return f
}

// realFootage is every fifth frame of a 320x256 clip of a drone, which a busy machine can keep up with.
func realFootage(t *testing.T) footage {
	const width, height, step = 320, 256, 5
	clip := testkit.Shared(t, "data/clips/test/halmstad-drone-088")
	pixels, err := exec.Command(testkit.Tool(t, "ffmpeg"), "-v", "error", "-i", filepath.Join(clip, "video.mp4"), "-f", "rawvideo", "-pix_fmt", "gray", "-").Output()
	if err != nil {
		t.Fatal(err)
	}
	f := footage{fps: 30 / step}
	for frames := range slices.Chunk(pixels, step*width*height) {
		f.pictures = append(f.pictures, &image.Gray{Pix: frames[:width*height], Stride: width, Rect: image.Rect(0, 0, width, height)})
	}
	truth, err := os.ReadFile(filepath.Join(clip, "gt.txt"))
	if err != nil {
		t.Fatal(err)
	}
	f.labels = make([][]sim.Label, len(f.pictures))
	for line := range strings.Lines(string(truth)) {
		var frame int
		var l sim.Label
		if _, err := fmt.Sscanf(line, "%d,%d,%f,%f,%f,%f", &frame, &l.ID, &l.X, &l.Y, &l.W, &l.H); err != nil {
			t.Fatal(err)
		}
		if l.X, l.Y = l.X+l.W/2, l.Y+l.H/2; (frame-1)%step == 0 {
			f.labels[(frame-1)/step] = append(f.labels[(frame-1)/step], l)
		}
	}
	return f
}

func (f footage) reel(t *testing.T) *reel {
	encoder := h264.NewEncoder(h264.Options{FPS: float64(f.fps), KeyInterval: f.fps})
	defer encoder.Close()
	r := &reel{period: time.Second / time.Duration(f.fps), labels: f.labels}
	for _, picture := range f.pictures {
		frame, err := encoder.Encode(picture, false)
		if err != nil {
			t.Fatal(err)
		}
		r.frames = append(r.frames, frame.Clone())
	}
	return r
}

// recognise returns the picture that is most like the pixels, and their root-mean-square difference.
func (f footage) recognise(pixels []byte) (index int, difference float64) {
	least := math.MaxInt
	for n, picture := range f.pictures {
		sum := 0
		for i := 0; i < len(pixels) && sum < least; i++ {
			d := int(pixels[i]) - int(picture.Pix[i])
			sum += d * d
		}
		if sum < least {
			index, least = n, sum
		}
	}
	return index, math.Sqrt(float64(least) / float64(len(pixels)))
}

// onTarget allows what the judge of tracking allows.
func onTarget(x, y float64, labels []sim.Label) bool {
	return slices.ContainsFunc(labels, func(l sim.Label) bool { return math.Hypot(l.X-x, l.Y-y) <= max(5, max(l.W, l.H)/2+1) })
}

// sighting is what the screen showed: the decoded picture, and the centre of the brackets painted over it.
type sighting struct {
	Pixels []byte  `json:"pixels"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
}

// recordSightings goes by the paint alone. It finds the brackets by their top left and bottom right corners.
const recordSightings = `window.sightings = [];
addEventListener("frame", ({detail: {overlay, still}}) => {
	if (still || overlay.contacts.length !== 1 || overlay.contacts[0].state !== "confirmed" || sightings.length >= 10) return;
	const [picture, marks] = document.querySelectorAll(".picture canvas");
	const read = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
	const paint = read(marks);
	const painted = (x, y) => paint[(y * marks.width + x) * 4 + 3] === 255;
	// A corner has two arms, which lead in the directions given.
	const corner = (dx, dy) => {
		for (let y = 6; y < marks.height - 6; y++) for (let x = 6; x < marks.width - 6; x++) {
			if ([1, 2, 3, 4, 5].every((i) => painted(x + i * dx, y) && painted(x, y + i * dy)) && !painted(x + 4 * dx, y + 4 * dy) && !painted(x - 4 * dx, y) && !painted(x, y - 4 * dy)) return [x, y];
		}
	};
	const [from, to] = [corner(1, 1), corner(-1, -1)];
	const scale = picture.width / marks.width;
	const grey = read(picture).filter((_, i) => i % 4 === 0);
	sightings.push({
		pixels: btoa(Array.from(grey, (level) => String.fromCharCode(level)).join("")),
		x: from && to ? (from[0] + to[0] + 1) / 2 * scale : -99, y: from && to ? (from[1] + to[1] + 1) / 2 * scale : -99,
	});
})`

func TestFromRTSPToTheBrokerAndTheScreen(t *testing.T) {
	for name, load := range map[string]func(*testing.T) footage{
		"real":      realFootage,
		"simulated": func(*testing.T) footage { return simulatedFootage(lightScene(80), 6*time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			f, broker := load(t), testkit.Mosquitto(t)
			alerts, page := subscribeAlerts(t, broker.Address), browser.Start(t)
			n := startNode(t, watching(broker, "bow", startCamera(t, f.reel(t)).URL))
			page.Open(n.URL + "/sign-in?token=" + n.Token)
			page.Run(recordSightings)

			if first := alerts.awaitNew("bow", alert.Contact); !onTarget(first.X, first.Y, slices.Concat(f.labels...)) {
				t.Errorf("the alert is at (%.1f, %.1f), where no target ever is", first.X, first.Y)
			}
			page.Until("sightings.length >= 10")
			page.Photograph(name)
			var misses []string
			for _, seen := range browser.Eval[[]sighting](page, "sightings") {
				index, difference := f.recognise(seen.Pixels)
				if len(seen.Pixels) != len(f.pictures[0].Pix) || difference > 5 {
					t.Fatalf("%d pixels were decoded, %.1f greys from the nearest frame", len(seen.Pixels), difference)
				}
				if !onTarget(seen.X, seen.Y, f.labels[index]) {
					misses = append(misses, fmt.Sprintf("frame %d: (%.1f, %.1f) for %+v", index, seen.X, seen.Y, f.labels[index]))
				}
			}
			// A track may lag where the reel starts again.
			if len(misses) > 2 {
				t.Errorf("the brackets missed the target:\n%s", strings.Join(misses, "\n"))
			}
		})
	}
}

// Each picture carries its number in squares along its lower edge.
const stampBits, stampSide = 8, 16

// recordDelays notes when each frame is on the screen: at the start of the refresh after the one that painted it.
var recordDelays = fmt.Sprintf(`window.shown = [];
addEventListener("frame", ({detail: {overlay, still}}) => {
	const [bits, side] = [%d, %d];
	const row = document.querySelector(".picture canvas").getContext("2d").getImageData(0, overlay.height - side / 2, bits * side, 1).data;
	const stamp = Array.from({length: bits}, (_, bit) => (row[(bit + 0.5) * side * 4] > 80) << bit).reduce((a, b) => a + b);
	if (!still) requestAnimationFrame(() => requestAnimationFrame(() => shown.push([stamp, Date.now()])));
})`, stampBits, stampSide)

// TestMeasureScreen reports the delay from a frame's last RTP packet to the browser's screen, at 640x512 and 30 fps.
func TestMeasureScreen(t *testing.T) {
	testkit.OptIn(t, "IRWATCH_MEASURE")
	scene := lightScene(80)
	scene.Width, scene.Height, scene.FPS = 640, 512, 30
	f := simulatedFootage(scene, 8*time.Second)
	for n, picture := range f.pictures {
		for i := range stampBits * stampSide {
			bit, y := i%stampBits, scene.Height-1-i/stampBits
			copy(picture.Pix[picture.PixOffset(bit*stampSide, y):], bytes.Repeat([]byte{byte(60 + 40*(n>>bit&1))}, stampSide))
		}
	}
	cam, page := startCamera(t, f.reel(t)), browser.Start(t)
	n := startNode(t, watching(testkit.Mosquitto(t), "bow", cam.URL))
	page.Open(n.URL + "/sign-in?token=" + n.Token)
	page.Run(recordDelays)
	page.Until("shown.length >= 60")
	const span = 20 * time.Second
	page.Run("shown = []")
	time.Sleep(span)
	shown := browser.Eval[[][2]int64](page, "shown")

	cam.mu.Lock()
	defer cam.mu.Unlock()
	var delays []time.Duration
	for _, frame := range shown {
		at, sent := time.UnixMilli(frame[1]), int(frame[0])
		for next := sent; next < len(cam.sent) && cam.sent[next].Before(at); next += len(f.pictures) {
			sent = next
		}
		delays = append(delays, at.Sub(cam.sent[sent]).Round(time.Millisecond))
	}
	if len(delays) == 0 {
		t.Fatal("no frame was shown")
	}
	slices.Sort(delays)
	t.Logf("last RTP packet to the screen: median %v, p99 %v, over %d frames shown in %v", delays[len(delays)/2], delays[len(delays)*99/100], len(delays), span)
}
