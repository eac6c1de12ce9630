package quality

import (
	"image"
	"math"
	"slices"
)

// Baselines returns the classical detectors that the papers compare with. Neither is tuned to any set.
func Baselines() []Detector {
	return []Detector{classical("top-hat", topHat), classical("mpcm", patchContrast)}
}

// classical detects where a filter's response is over half its peak and five deviations over its mean.
func classical(name string, filter func(plane) []float32) Detector {
	return Detector{name, func(picture *image.Gray) (Answer, error) {
		grey := newPlane(picture.Rect.Dx(), picture.Rect.Dy())
		for i, v := range picture.Pix {
			grey.values[i] = int32(v)
		}
		response := filter(grey)
		var mean, meanSquare float64
		for _, v := range response {
			mean += float64(v) / float64(len(response))
			meanSquare += float64(v*v) / float64(len(response))
		}
		peak := max(slices.Max(response), 1)
		threshold := max(peak/2, float32(mean+5*math.Sqrt(max(meanSquare-mean*mean, 0))))

		answer := Answer{Scores: make([]uint8, len(response)), Mask: image.NewGray(picture.Rect)}
		for i, v := range response {
			answer.Scores[i] = uint8(255 * v / peak)
			if v > threshold {
				answer.Mask.Pix[i] = on
			}
		}
		return answer, nil
	}}
}

// topHat is a picture less its opening by an 11x11 square, in which no small target (9x9 at most) survives.
func topHat(grey plane) []float32 {
	const radius = 5
	opened := grey.fold(radius, lesser).fold(radius, greater)
	response := make([]float32, len(grey.values))
	for i, v := range grey.values {
		response[i] = float32(v - opened.values[i])
	}
	return response
}

// patchContrast is the multiscale patch-based contrast measure, MPCM, on patches of 3 to 9 pixels.
// A patch has contrast if it differs in the same sense from both neighbours along all four
// directions. The result is the measure's square root, which is in grey levels.
func patchContrast(grey plane) []float32 {
	response := make([]float32, len(grey.values))
	least, ahead, behind := make([]int64, grey.width), make([]int32, grey.width), make([]int32, grey.width)
	for side := 3; side <= 9; side += 2 {
		sums := grey.fold(side/2, add)
		for y := range grey.height {
			for x := range least {
				least[x] = math.MaxInt64
			}
			centres := sums.row(y)
			for _, d := range [...]image.Point{{side, 0}, {side, side}, {0, side}, {-side, side}} {
				shift(ahead, sums.row(y+d.Y), d.X)
				shift(behind, sums.row(y-d.Y), -d.X)
				for x, centre := range centres {
					least[x] = min(least[x], int64(centre-ahead[x])*int64(centre-behind[x]))
				}
			}
			for x, product := range least {
				if i := y*grey.width + x; product > 0 {
					response[i] = max(response[i], float32(math.Sqrt(float64(product)))/float32(side*side))
				}
			}
		}
	}
	return response
}
