#!/bin/bash
# Checks and measures the GPU path: that it finds what the CPU finds, each model's speed, and 48 live cameras.
source "$(dirname "$0")/../scripts/common.sh"
scripts/setup.sh test
runtime=$(scripts/onnxruntime.sh gpu)
export IRWATCH_ONNXRUNTIME=$runtime/libonnxruntime.so

go test -count 1 -v -run GPUAgrees ./detect/...
bin/irwatch bench --provider cuda
for model in lookout-s lookout-m; do
  IRWATCH_MEASURE=1 IRWATCH_CAMERAS=48 IRWATCH_DETECT="{provider: cuda, model: $model}" go test -count 1 -v -run MeasureLive ./e2e
done
