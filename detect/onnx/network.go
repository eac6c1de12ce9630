package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math/bits"

	ort "github.com/yalue/onnxruntime_go"
)

// Options say where a network runs.
type Options struct {
	Provider Provider
	// Device is the GPU's number.
	Device int
	// Threads is how many share one run on a CPU. The default is the number of cores, up to 4.
	Threads int
	// CacheDir holds TensorRT's engines.
	CacheDir string
}

// Tiles are pictures of one size, and room for their scores.
type Tiles struct {
	Size  image.Point
	Count int
	// Planes is (Count, planes, height, width).
	Planes []uint8
	// Logits is (Count, height/stride, width/stride, stride²).
	Logits []uint8
}

// Resize makes room for count tiles, reusing memory.
func (t *Tiles) Resize(card Card, size image.Point, count int) {
	pixels := count * size.X * size.Y
	if cap(t.Logits) < pixels || cap(t.Planes) < pixels*len(card.Planes) {
		t.Planes, t.Logits = make([]uint8, pixels*len(card.Planes)), make([]uint8, pixels)
	}
	*t = Tiles{size, count, t.Planes[:pixels*len(card.Planes)], t.Logits[:pixels]}
}

// Network is a loaded model. Any number of goroutines may run it at once.
type Network struct {
	Card     Card
	provider Provider
	cpu      *ort.DynamicAdvancedSession
	gpu      sessions[*ort.DynamicAdvancedSession]
	batcher  *batcher // nil on a CPU, where a batch is no faster than its tiles
}

// Load starts a model on a provider, and proves it on a blank tile.
func Load(model []byte, o Options) (*Network, error) {
	if len(model) == 0 {
		return nil, errors.New("the file is empty")
	}
	if err := loadLibrary(); err != nil {
		return nil, err
	}
	n := &Network{provider: o.Provider}
	if err := n.start(model, o); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// Available says why a provider cannot start, or returns nil if it may. It needs no model, and builds nothing.
func Available(o Options) error {
	if err := loadLibrary(); err != nil {
		return err
	}
	options, err := sessionOptions(o, nil, Card{Planes: []string{"picture"}, Multiple: 16})
	if err != nil {
		return err
	}
	return options.Destroy()
}

func (n *Network) start(model []byte, o Options) (err error) {
	// A GPU's settings depend on the card, which only a session can read.
	if n.cpu, err = openSession(model, Options{Provider: CPU, Threads: o.Threads}, Card{}); err != nil {
		return fmt.Errorf("it is not an ONNX model, or is damaged: %w", err)
	}
	if n.Card, err = readCard(n.cpu); err != nil {
		return err
	}
	if o.Provider != CPU {
		n.Close()
		n.gpu.open = func() (*ort.DynamicAdvancedSession, error) { return openSession(model, o, n.Card) }
		n.batcher = newBatcher(n.Card, n.runOnGPU)
	}
	var blank Tiles
	side := cmp.Or(n.Card.Tile, 64)
	blank.Resize(n.Card, image.Pt(side, side), 1)
	if err := n.Run(&blank); err != nil {
		return fmt.Errorf("it cannot start, or does not do what its metadata says: %w", err)
	}
	return nil
}

func openSession(model []byte, o Options, card Card) (*ort.DynamicAdvancedSession, error) {
	options, err := sessionOptions(o, model, card)
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	return ort.NewDynamicAdvancedSessionWithONNXData(model, []string{inputName}, []string{outputName}, options)
}

// Batch is the most tiles that one call of Run should carry.
func (n *Network) Batch(size image.Point) int {
	if n.batcher != nil {
		return batchSize(n.Card)
	}
	return max(256*256/(size.X*size.Y), 1) // as many as stay in a core's cache
}

// Run fills the tiles' logits.
func (n *Network) Run(tiles *Tiles) error {
	if n.batcher != nil {
		return n.batcher.run(tiles)
	}
	return n.runOn(n.cpu, tiles)
}

// runOnGPU gives CUDA a batch in parts of 1, 2, 4 and so on, so that there are few shapes to keep sessions for.
// One TensorRT engine serves every shape.
func (n *Network) runOnGPU(tiles *Tiles) error {
	for rest := *tiles; rest.Count > 0; {
		part, wanted := rest, shape{}
		if n.provider == CUDA {
			part.Count = 1 << (bits.Len(uint(rest.Count)) - 1)
			wanted = shape{part.Size, part.Count}
		}
		pixels := part.Count * part.Size.X * part.Size.Y
		rest = Tiles{rest.Size, rest.Count - part.Count, rest.Planes[pixels*len(n.Card.Planes):], rest.Logits[pixels:]}
		if err := n.gpu.use(wanted, func(session *ort.DynamicAdvancedSession) error { return n.runOn(session, &part) }); err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) runOn(session *ort.DynamicAdvancedSession, t *Tiles) error {
	count, h, w, stride := int64(t.Count), int64(t.Size.Y), int64(t.Size.X), int64(n.Card.Stride)
	in, err := ort.NewTensor(ort.Shape{count, int64(len(n.Card.Planes)), h, w}, t.Planes)
	if err != nil {
		return err
	}
	defer func() { _ = in.Destroy() }()
	out, err := ort.NewTensor(ort.Shape{count, h / stride, w / stride, stride * stride}, t.Logits)
	if err != nil {
		return err
	}
	defer func() { _ = out.Destroy() }()
	return session.Run([]ort.Value{in}, []ort.Value{out})
}

// Close frees the network. No Run may be under way.
func (n *Network) Close() {
	if n.cpu != nil {
		_ = n.cpu.Destroy()
	}
	for _, idle := range n.gpu.idle {
		_ = idle.session.Destroy()
	}
	n.cpu, n.gpu.idle = nil, nil
}
