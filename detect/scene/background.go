package scene

import (
	"encoding/binary"
	"image"
	"math"
	"slices"

	"irwatch/detect/motion"
)

// unseen marks a pixel that a key does not cover. A key's own white is read as one less.
const unseen = 255

// Background writes a box of what lay behind the current frame to dst: the median of three past frames,
// each moved to the present view. A moving target is in at most one of them at any place, so it drops out.
// Where two cover a pixel it is the colder, and where none does, the present picture.
func (s *Scene) Background(dst []uint8, stride, level int, box image.Rectangle) {
	s.Picture(dst, stride, level, box)
	keys := s.keys[max(len(s.keys)-len(s.rows), 0):]
	var fromNow [len(s.rows)]motion.Transform
	w := box.Dx()
	for i := range s.rows {
		if cap(s.rows[i]) < w {
			s.rows[i] = make([]uint8, w)
		}
		if i < len(keys) {
			fromNow[i] = keys[i].toNow.Inverse().Reduced(float64(Scale(level)))
		} else {
			fill(s.rows[i][:w])
		}
	}
	for y := range box.Dy() {
		for i, k := range keys {
			warpRow(s.rows[i][:w], k.pictures[level], fromNow[i], box.Min.X, box.Min.Y+y)
		}
		first, second, third, out := s.rows[0][:w], s.rows[1][:w], s.rows[2][:w], dst[y*stride:][:w]
		for x := range out {
			a, b, c := int32(first[x]), int32(second[x]), int32(third[x])
			low, high := min(a, b), max(a, b)
			value := max(low, min(high, c))
			if max(high, c) == unseen {
				if value = min(low, c); value == unseen {
					continue
				}
			}
			out[x] = uint8(value)
		}
	}
}

// paintOut replaces a box of a copy of the current frame by its background, brought to the present brightness.
// Left at its old one, it would come to stand out as the camera's gain drifts, and be followed for ever.
func (s *Scene) paintOut(picture *image.Gray, level int, box image.Rectangle) {
	s.Background(picture.Pix[picture.PixOffset(box.Min.X, box.Min.Y):], picture.Stride, level, box)
	s.rim = s.rim[:0]
	compare := func(x, y int) {
		s.rim = append(s.rim, int(s.pictures[level].GrayAt(x, y).Y)-int(picture.GrayAt(x, y).Y))
	}
	for x := box.Min.X; x < box.Max.X; x++ {
		compare(x, box.Min.Y)
		compare(x, box.Max.Y-1)
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		compare(box.Min.X, y)
		compare(box.Max.X-1, y)
	}
	slices.Sort(s.rim)
	drift := s.rim[len(s.rim)/2]
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := picture.Pix[picture.PixOffset(box.Min.X, y):][:box.Dx()]
		for x, grey := range row {
			row[x] = uint8(min(max(int(grey)+drift, 0), 255))
		}
	}
}

func fill(row []uint8) {
	for x := range row {
		row[x] = unseen
	}
}

// warpRow interpolates src where t maps the row of pixels that starts at (left, y). Four pixels at a time
// share one set of weights, and go through the arithmetic in the lanes of one word. That takes them as
// level, which is out by a tenth of a pixel at 4° of roll.
func warpRow(row []uint8, src *image.Gray, t motion.Transform, left, y int) {
	const one, lanes, ones = 1 << 24, 0x00ff00ff00ff00ff, 0x0001000100010001
	// Where the first four start, if their middle is to land in the right place.
	fx, fy := t.Apply(float64(left)+2, float64(y)+0.5)
	fx, fy = fx-2+1.0/32, fy-0.5+1.0/32 // so that cutting to sixteenths rounds
	fromX, toX := inside(fx, t.A, float64(src.Rect.Dx()-4), len(row)-3)
	fromY, toY := inside(fy, t.B, float64(src.Rect.Dy()-1), len(row)-3)
	from, to := max(fromX, fromY), min(toX, toY)
	if from >= to {
		fill(row)
		return
	}
	fill(row[:from])
	fill(row[to+3:])
	u0, v0, du, dv, pix, stride := int(fx*one), int(fy*one), int(t.A*one), int(t.B*one), src.Pix, src.Stride
	spread := func(four []uint8) uint64 {
		word := uint64(binary.LittleEndian.Uint32(four))
		return (word | word<<24) & lanes
	}
	for next := from; next < to+3; next += 4 {
		x := min(next, to-1) // the last four overlap those before
		u, v := u0+x*du, v0+x*dv
		i := v>>24*stride + u>>24
		upper, lower := pix[i:i+5], pix[i+stride:i+stride+5]
		across, down := uint64(u>>20&15), uint64(v>>20&15)
		sum := (spread(upper)*(16-across)+spread(upper[1:])*across)*(16-down) + (spread(lower)*(16-across)+spread(lower[1:])*across)*down
		sum = (sum + ones<<7) >> 8 & lanes
		sum -= (sum + ones) >> 8 & ones // white is one less than unseen
		binary.LittleEndian.PutUint32(row[x:], uint32(sum|sum>>24))
	}
}

// inside returns the range of i below n for which start + i·step lies safely between 0 and limit.
func inside(start, step, limit float64, n int) (from, to int) {
	const slack = 0.001 // covers the rounding of fixed-point steps
	if limit < 1 || n < 1 {
		return 0, 0
	}
	if math.Abs(step) < 1e-9 {
		step = 1e-9
	}
	a, b := (slack-start)/step, (limit-slack-start)/step
	within := func(v float64) int { return int(min(max(math.Ceil(v), 0), float64(n))) }
	return within(min(a, b)), within(max(a, b))
}
