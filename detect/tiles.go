package detect

import (
	"cmp"
	"image"

	"irwatch/detect/onnx"
)

const (
	// windowSide is the tile that follows one target, where the model takes any size.
	windowSide = 64
	// windowMargin is the border of such a tile whose scores are not used.
	windowMargin = 8
	// A strip of stripPixels stays in a core's cache, which pays for the rows that it shares with the next.
	stripPixels = 640 * 208
)

// tile is a box that the network sees. It may reach past the picture's right and bottom, where the
// picture is mirrored. Only the scores in its core are used.
type tile struct{ box, core image.Rectangle }

// wholeTiles returns the fewest tiles of one size whose cores divide a picture exactly.
func (d Description) wholeTiles(size image.Point) []tile {
	return grid(nil, size, image.Pt(d.side(size.X, onnx.LongestSide), d.side(size.Y, onnx.LongestSide)), d.Margin)
}

// sweepTiles is wholeTiles for a sweep that has several frames to finish in. It takes strips, so that no
// one frame waits for the whole picture.
func (d Description) sweepTiles(size image.Point) []tile {
	if d.Revisit == 0 {
		return d.wholeTiles(size)
	}
	width := d.side(size.X, onnx.LongestSide)
	tallest := min(stripPixels/width/d.Multiple*d.Multiple, onnx.LongestSide)
	return grid(nil, size, image.Pt(width, d.side(size.Y, max(tallest, 8*d.Margin))), d.Margin)
}

// side returns the model's own tile, or the shortest side with which the fewest tiles span a length.
func (d Description) side(length, longest int) int {
	count := spans(length, longest, d.Margin)
	return cmp.Or(d.Tile, ceilDiv(ceilDiv(length+2*d.Margin*(count-1), count), d.Multiple)*d.Multiple)
}

// spans counts the tiles along one axis.
func spans(length, side, margin int) int {
	if length <= side {
		return 1
	}
	return ceilDiv(length-2*margin, side-2*margin)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func grid(tiles []tile, size, side image.Point, margin int) []tile {
	for row := range spans(size.Y, side.Y, margin) {
		top, coreTop, coreBottom := span(row, size.Y, side.Y, margin)
		for column := range spans(size.X, side.X, margin) {
			left, coreLeft, coreRight := span(column, size.X, side.X, margin)
			tiles = append(tiles, tile{image.Rect(left, top, left+side.X, top+side.Y), image.Rect(coreLeft, coreTop, coreRight, coreBottom)})
		}
	}
	return tiles
}

// span places the i-th tile along one axis. The last is drawn back to end with the picture.
func span(i, length, side, margin int) (start, coreStart, coreEnd int) {
	start = i * (side - 2*margin)
	coreStart, coreEnd = start+margin, start+side-margin
	if i == 0 {
		coreStart = 0
	}
	if i == spans(length, side, margin)-1 {
		start, coreEnd = max(length-side, 0), length
	}
	return start, coreStart, coreEnd
}

// window returns the tile that follows a target at a point.
func (d Description) window(size, at image.Point) tile {
	side, margin := cmp.Or(d.Tile, windowSide), windowMargin
	if d.Tile != 0 {
		margin = d.Margin
	}
	place := func(at, length int) (start, coreStart, coreEnd int) {
		// An even start keeps a target's phase against the network's first stride.
		start = max(min((at-side/2)&^1, length-side), 0)
		coreStart, coreEnd = start+margin, start+side-margin
		if start == 0 {
			coreStart = 0
		}
		if start+side >= length {
			coreEnd = length
		}
		return start, coreStart, coreEnd
	}
	left, coreLeft, coreRight := place(at.X, size.X)
	top, coreTop, coreBottom := place(at.Y, size.Y)
	core := image.Rect(coreLeft, coreTop, coreRight, coreBottom)
	if d.Sliced {
		// Each slice under the core costs as much again as the window.
		core = core.Intersect(image.Rectangle{at, at}.Inset(windowMargin - windowSide/2))
	}
	return tile{image.Rect(left, top, left+side, top+side), core}
}
