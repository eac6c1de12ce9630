package quality

import "slices"

// plane is a picture of whole numbers whose border repeats outwards.
type plane struct {
	width, height int
	values        []int32
}

func newPlane(width, height int) plane { return plane{width, height, make([]int32, width*height)} }

func (p plane) row(y int) []int32 { return p.values[min(max(y, 0), p.height-1)*p.width:][:p.width] }

// shift sets dst[x] to row[x+by].
func shift(dst, row []int32, by int) {
	from, to := min(max(-by, 0), len(row)), max(min(len(row)-by, len(row)), 0)
	for x := range from {
		dst[x] = row[0]
	}
	if from < to {
		copy(dst[from:to], row[from+by:])
	}
	for x := to; x < len(row); x++ {
		dst[x] = row[len(row)-1]
	}
}

// fold combines the square around each pixel, along rows and then along columns.
func (p plane) fold(radius int, combine func(into, other []int32)) plane {
	across, shifted := plane{p.width, p.height, slices.Clone(p.values)}, make([]int32, p.width)
	for y := range p.height {
		for k := 1; k <= radius; k++ {
			for _, by := range [...]int{-k, k} {
				shift(shifted, p.row(y), by)
				combine(across.row(y), shifted)
			}
		}
	}
	both := plane{p.width, p.height, slices.Clone(across.values)}
	for y := range p.height {
		for k := 1; k <= radius; k++ {
			combine(both.row(y), across.row(y-k))
			combine(both.row(y), across.row(y+k))
		}
	}
	return both
}

func lesser(into, other []int32) {
	for i, v := range other[:len(into)] {
		into[i] = min(into[i], v)
	}
}

func greater(into, other []int32) {
	for i, v := range other[:len(into)] {
		into[i] = max(into[i], v)
	}
}

func add(into, other []int32) {
	for i, v := range other[:len(into)] {
		into[i] += v
	}
}
