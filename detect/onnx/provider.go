package onnx

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	ort "github.com/yalue/onnxruntime_go"
)

// Provider is what a network runs on.
type Provider string

// What a network can run on.
const (
	TensorRT Provider = "tensorrt"
	CUDA     Provider = "cuda"
	CPU      Provider = "cpu"
)

// Providers returns them all, fastest first.
func Providers() []Provider { return []Provider{TensorRT, CUDA, CPU} }

// Beyond this many threads one small network gains little, and further cores serve other cameras better.
const defaultThreads = 4

// sessionOptions returns options for the provider. A CPU needs no card.
func sessionOptions(o Options, model []byte, card Card) (*ort.SessionOptions, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	threads := cmp.Or(o.Threads, min(runtime.GOMAXPROCS(0), defaultThreads))
	if o.Provider != CPU {
		threads = 1
	}
	err = errors.Join(options.SetIntraOpNumThreads(threads), options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"))
	if err == nil && o.Provider == TensorRT {
		err = needs("TensorRT 10", appendTensorRT(options, o, model, card))
	}
	if err == nil && o.Provider != CPU {
		// Under TensorRT, CUDA takes whatever nodes it leaves.
		err = needs("the NVIDIA driver, CUDA and cuDNN 9", appendCUDA(options, o, card))
	}
	if err != nil {
		return nil, errors.Join(err, options.Destroy())
	}
	return options, nil
}

func needs(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("it needs a GPU build of ONNX Runtime and %s: %w", what, err)
}

func appendCUDA(options *ort.SessionOptions, o Options, card Card) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = cuda.Destroy() }()
	settings := map[string]string{
		"device_id": strconv.Itoa(o.Device),
		// An exhaustive search would stall the first batch of each size.
		"cudnn_conv_algo_search": "HEURISTIC",
		// A session keeps to one shape, so it needs no room to grow.
		"arena_extend_strategy": "kSameAsRequested",
	}
	if card.Tile == 0 {
		settings["prefer_nhwc"] = "1" // faster for plain convolutions, slower for the papers' networks
	}
	if err := cuda.Update(settings); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

func appendTensorRT(options *ort.SessionOptions, o Options, model []byte, card Card) error {
	tensorRT, err := ort.NewTensorRTProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = tensorRT.Destroy() }()
	settings := tensorRTSettings(o, model, card, gpuIdentity("/proc/driver/nvidia")+ort.GetVersion())
	if model != nil {
		if err := os.MkdirAll(settings["trt_engine_cache_path"], 0o750); err != nil {
			return err
		}
	}
	if err := tensorRT.Update(settings); err != nil {
		return err
	}
	return options.AppendExecutionProviderTensorRT(tensorRT)
}

// tensorRTSettings names every shape in advance, so that one engine is built at the start and never again.
// ONNX Runtime's own cache key leaves out the weights, so each engine gets a folder to itself.
func tensorRTSettings(o Options, model []byte, card Card, platform string) map[string]string {
	shape := func(n, h, w int) string {
		return fmt.Sprintf("%s:%dx%dx%dx%d", inputName, n, len(card.Planes), cmp.Or(card.Tile, h), cmp.Or(card.Tile, w))
	}
	batch := batchSize(card)
	least, usual, most := shape(1, card.Multiple, card.Multiple), shape(batch/2, 512, 640), shape(batch, LongestSide, LongestSide)
	key := sha256.Sum256(fmt.Append(nil, sha256.Sum256(model), least, usual, most, o.Device, platform))
	folder := filepath.Join(o.CacheDir, fmt.Sprintf("tensorrt-%x", key[:12]))
	return map[string]string{
		"device_id":               strconv.Itoa(o.Device),
		"trt_fp16_enable":         "1",
		"trt_engine_cache_enable": "1",
		"trt_engine_cache_path":   folder,
		"trt_timing_cache_enable": "1",
		"trt_timing_cache_path":   folder,
		"trt_profile_min_shapes":  least,
		"trt_profile_opt_shapes":  usual,
		"trt_profile_max_shapes":  most,
	}
}

// gpuIdentity returns the driver's version and the GPUs' models, as far as the driver's folder tells them.
// ONNX Runtime adds the compute capability to an engine's file name, which covers a Jetson.
func gpuIdentity(driver string) string {
	identity, _ := os.ReadFile(filepath.Join(driver, "version"))
	gpus, _ := filepath.Glob(filepath.Join(driver, "gpus/*/information"))
	for _, gpu := range gpus {
		information, _ := os.ReadFile(gpu)
		model, _, _ := strings.Cut(string(information), "\n")
		identity = append(identity, model...)
	}
	return string(identity)
}
