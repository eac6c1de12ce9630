#!/bin/bash
# Makes the single-frame models of detect/models from general checkpoints. docs/models.md has the results.
# usage: shipped.sh DATA CHECKPOINTS OUT
#   DATA         holds stills/SET/ and clips/
#   CHECKPOINTS  holds lookout-s.pt, lookout-m.pt, usesnet.pt and fcnet.pt, which were trained on all of DATA's train splits
set -euo pipefail
data=$1 checkpoints=$2 out=$3
stills=("$data"/stills/{nuaa-sirst,nudt-sirst,irstd-1k,isdd-ships,backgrounds})
history=(--trained-on nuaa-sirst nudt-sirst irstd-1k isdd-ships backgrounds halmstad daub antiuav)

for seed in {1..100}; do
  irwatch simulate --scene random --seed "$seed" --size 320x256 --fps 1 --seconds 3 --out "$out/simulated-sea/$seed"
done
irwatch-train tune "$checkpoints/lookout-s.pt" "${stills[@]}" "$data/clips" "$out/simulated-sea" "${history[@]}" --seen \
  --shares 12 26 26 7 13 10 6 --frames-per-clip 3 --steps 4000 --blend 0.6 --out "$out/tuned.pt"
# Tuning has already traded some detections for quiet, so the thresholds may trade none.
irwatch-train calibrate "$out/tuned.pt" "${stills[@]}" --seen --pd-loss 0 --out "$out/lookout-s.pt"
for name in lookout-m usesnet; do
  irwatch-train calibrate "$checkpoints/$name.pt" "${stills[@]}" "${history[@]}" --seen --pd-loss 1 --out "$out/$name.pt"
done
# FCNet takes seconds for each tile, so it is given the two sets with the smallest pictures.
irwatch-train calibrate "$checkpoints/fcnet.pt" "${stills[@]:0:2}" "${history[@]}" --pd-loss 1 --out "$out/fcnet.pt"

for name in lookout-s lookout-m; do
  irwatch-train export "$out/$name.pt" "${stills[@]}" --precision int8 --out "$out/$name.cpu.onnx"
  irwatch-train export "$out/$name.pt" --precision fp16 --out "$out/$name.gpu.onnx"
done
for name in usesnet fcnet; do
  irwatch-train export "$out/$name.pt" --precision fp32 --out "$out/$name.cpu.onnx"
  irwatch-train export "$out/$name.pt" --precision fp16 --out "$out/$name.gpu.onnx"
done
