package bench

import (
	"context"
	"math"
	"path/filepath"

	"irwatch/internal/sim"
	"irwatch/internal/sim/simcam"
)

// footageSeconds is long enough for the background to fill and for contacts to be followed.
const footageSeconds = 6

// Footage is the kind of camera to measure with.
type Footage struct {
	Width, Height int
	FPS           float64
	// Targets replaces the demonstration's few boats with this many drones, if it is not 0.
	Targets int
}

// Record writes the simulated camera's H.264 clip into a folder, and returns its path.
func (f Footage) Record(ctx context.Context, folder string) (string, error) {
	scene := sim.Demo()
	scene.Width, scene.Height, scene.FPS = f.Width, f.Height, f.FPS
	if f.Targets > 0 {
		swarm(&scene, f.Targets)
	}
	err := simcam.Record(ctx, scene, folder, simcam.Clip{Frames: int(footageSeconds * f.FPS)})
	return filepath.Join(folder, "video.mp4"), err
}

// swarm turns the camera to a clear sky, and fills it with slow drones three pixels wide. Each has
// its own course: had they all one, they would be the scene, and the camera would be what moved.
func swarm(scene *sim.Scene, count int) {
	const rangeM, radians, goldenAngleDeg = 500, math.Pi / 180, 137.508
	camera := &scene.Camera
	wide, high := camera.FOVDeg, camera.FOVDeg*float64(scene.Height)/float64(scene.Width)
	camera.TiltDeg, scene.Sky.Cloud, scene.Targets = 0.6*high, 0, nil
	across := int(math.Ceil(math.Sqrt(float64(count) * wide / high)))
	down := (count + across - 1) / across
	for i := range count {
		x, y := (float64(i%across)+0.5)/float64(across)-0.5, (float64(i/across)+0.5)/float64(down)-0.5
		scene.Targets = append(scene.Targets, sim.Target{
			Kind: sim.Drone, RangeM: rangeM, BearingDeg: camera.HeadingDeg + 0.85*wide*x,
			AltitudeM: camera.HeightM + rangeM*math.Tan((camera.TiltDeg+0.85*high*y)*radians),
			CourseDeg: goldenAngleDeg * float64(i), SpeedKn: 3, Contrast: 70,
			LengthM: 3 * rangeM * wide * radians / float64(scene.Width),
		})
	}
}
