package blob

import "image"

// Detection is a possible target in one frame. Coordinates are pixels from the picture's top left
// corner, so the first pixel's centre is (0.5, 0.5).
type Detection struct {
	// X and Y are the score-weighted centre.
	X, Y float64
	// Left, Top, W and H are the box.
	Left, Top, W, H int
	// Area counts the pixels.
	Area int
	// Score is the highest probability among them.
	Score float64
}

// Box returns the detection's box.
func (d Detection) Box() image.Rectangle { return image.Rect(d.Left, d.Top, d.Left+d.W, d.Top+d.H) }

// Expectation is where a track should be in the coming frame, and so where to look for it.
type Expectation struct {
	Box image.Rectangle
	// Contact is false for a tentative track. Contacts must be followed, however many there are.
	Contact bool
	// Moved is set for a contact that has crossed the scene, and so cannot be part of it.
	Moved bool
}
