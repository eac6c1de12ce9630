package detect

import (
	"errors"
	"slices"
	"time"

	"irwatch/detect/onnx"
	"irwatch/internal/setting"
)

// Auto is the provider that stands for the first of TensorRT, CUDA and the CPU that starts.
const Auto onnx.Provider = "auto"

// Config chooses the network and where it runs. The zero value is the default.
type Config struct {
	// Model is lookout-s, lookout-m, usesnet, fcnet or the path of an ONNX file. Default: lookout-s.
	Model string `yaml:"model"`
	// Provider is auto, tensorrt, cuda or cpu. Default: auto.
	Provider onnx.Provider `yaml:"provider"`
	// Device is the GPU's number. Default: 0.
	Device int `yaml:"device"`
	// Threads is how many share one run of the network on a CPU. Default: the number of cores, up to 4.
	Threads int `yaml:"threads"`
	// Sliced adds a pass over overlapping slices at twice the size, as USES-Net's paper does. Default: false.
	Sliced bool `yaml:"sliced"`
	// SingleFrame takes a built-in model's weights for still pictures, which have no temporal cue. Default: false.
	SingleFrame bool `yaml:"single_frame"`
	// Revisit is the longest that any part of the picture goes unsearched; tracks are followed in every frame.
	// Default: every frame on a GPU; on a CPU, 210ms for lookout-s and longer for the heavier networks.
	// It stretches when frames come, or are analysed, at fewer than four a second.
	Revisit time.Duration `yaml:"revisit"`
}

// Validate checks all that can be checked without loading the model.
func (c Config) Validate() error {
	var errs []error
	if !slices.Contains(append(onnx.Providers(), "", Auto), c.Provider) {
		errs = append(errs, setting.Errorf("provider", "%q is not auto, tensorrt, cuda or cpu", c.Provider))
	}
	if c.Device < 0 {
		errs = append(errs, setting.Errorf("device", "GPUs are numbered from 0"))
	}
	if c.Threads < 0 || c.Threads > 256 {
		errs = append(errs, setting.Errorf("threads", "%d is not from 1 to 256, or 0 for the default", c.Threads))
	}
	if c.Revisit < 0 || c.Revisit > time.Minute {
		errs = append(errs, setting.Errorf("revisit", "%v is not from 1ms to 1m, or 0 for the default", c.Revisit))
	}
	return errors.Join(errs...)
}
