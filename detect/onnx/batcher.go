package onnx

import (
	"image"
	"sync"
	"time"
)

const (
	// A GPU runs this many batches at once, so that one's copies overlap another's arithmetic.
	gpuLanes = 3
	// batchWait is how long a batch that is not full waits for other cameras, when a lane is free.
	batchWait = time.Millisecond
)

// batchSize is the most tiles in a GPU's batch.
func batchSize(card Card) int {
	if card.Tile == 0 {
		return 8 // whole frames
	}
	return 32
}

// batcher joins tiles of one size from different callers. It has no goroutine: the caller that opens a batch
// runs it. While every lane is busy the batch goes on filling, so batches grow with the load.
type batcher struct {
	card  Card
	runOn func(*Tiles) error
	free  chan *Tiles // the idle lanes, each with room to join a batch's tiles in

	mu   sync.Mutex // guards open and the batches in it
	open map[image.Point]*batch
}

type batch struct {
	members    []*Tiles
	count      int
	full, done chan struct{}
	err        error
}

func newBatcher(card Card, runOn func(*Tiles) error) *batcher {
	b := &batcher{card: card, runOn: runOn, free: make(chan *Tiles, gpuLanes), open: map[image.Point]*batch{}}
	for range gpuLanes {
		b.free <- new(Tiles)
	}
	return b
}

func (b *batcher) run(tiles *Tiles) error {
	mine, leader := b.join(tiles)
	if !leader {
		<-mine.done
		return mine.err
	}
	defer close(mine.done)
	select {
	case <-mine.full:
	case <-time.After(batchWait):
	}
	lane := <-b.free
	defer func() { b.free <- lane }()
	b.mu.Lock()
	if b.open[tiles.Size] == mine {
		delete(b.open, tiles.Size)
	}
	b.mu.Unlock()
	mine.err = b.runJoined(lane, mine)
	return mine.err
}

func (b *batcher) join(tiles *Tiles) (_ *batch, leader bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	mine, limit := b.open[tiles.Size], batchSize(b.card)
	if leader = mine == nil || mine.count+tiles.Count > limit; leader {
		mine = &batch{full: make(chan struct{}), done: make(chan struct{})}
		b.open[tiles.Size] = mine
	}
	mine.members, mine.count = append(mine.members, tiles), mine.count+tiles.Count
	if mine.count >= limit {
		close(mine.full)
	}
	return mine, leader
}

func (b *batcher) runJoined(joined *Tiles, mine *batch) error {
	if len(mine.members) == 1 {
		return b.runOn(mine.members[0])
	}
	joined.Resize(b.card, mine.members[0].Size, mine.count)
	planes, logits := joined.Planes, joined.Logits
	for _, member := range mine.members {
		planes = planes[copy(planes, member.Planes):]
	}
	err := b.runOn(joined)
	for _, member := range mine.members {
		logits = logits[copy(member.Logits, logits):]
	}
	return err
}
