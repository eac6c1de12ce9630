package onnx

import (
	"image"
	"slices"
	"sync"
)

// mostSessions bounds a GPU's memory. It is room for four counts of tiles in two sizes, on every lane.
const mostSessions = 4 * 2 * gpuLanes

// shape is that of a batch.
type shape struct {
	size  image.Point
	count int
}

// sessions lends each batch a session that last ran a batch of the same shape. Under CUDA, ONNX Runtime plans
// every convolution again whenever the shape changes, which takes far longer than running it.
type sessions[S any] struct {
	open func() (S, error)

	mu     sync.Mutex       // guards the rest
	idle   []idleSession[S] // the longest unused first
	opened int
}

type idleSession[S any] struct {
	session S
	last    shape
}

// use runs a job on a session of its own. At most gpuLanes calls may be under way.
func (s *sessions[S]) use(wanted shape, job func(S) error) error {
	session, err := s.take(wanted)
	if err != nil {
		return err
	}
	err = job(session)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, idleSession[S]{session, wanted})
	return err
}

func (s *sessions[S]) take(wanted shape) (session S, err error) {
	s.mu.Lock()
	i := slices.IndexFunc(s.idle, func(idle idleSession[S]) bool { return idle.last == wanted })
	if i >= 0 || s.opened == mostSessions {
		i = max(i, 0)
		session = s.idle[i].session
		s.idle = slices.Delete(s.idle, i, i+1)
		s.mu.Unlock()
		return session, nil
	}
	s.opened++
	s.mu.Unlock()
	if session, err = s.open(); err != nil {
		s.mu.Lock()
		s.opened--
		s.mu.Unlock()
	}
	return session, err
}
