#!/bin/bash
# Repeats the papers' experiments and scores them with irwatch eval.
# usage: papers.sh usesnet|ships|fcnet STILLS OUT [OPTION...]
#   usesnet  tunes USES-Net on each benchmark alone, and scores it with and without sliced inference.
#            With --bfloat16 it takes about an hour and a half of one Zen 5 core: with a GPU, give more --steps
#   ships    trains FCNet's two-level U-Net base on the ships alone, briefly, and scores it beside the shipped FCNet
#   fcnet    trains FCNet and its two-level U-Net base alike, from nothing, and scores them on every set.
#            This takes a GPU
# The options go to irwatch-train, and override those here. A model that is already in OUT is only scored.
set -euo pipefail
paper=$1 stills=$2 out=$3
shift 3
benchmarks=(nuaa-sirst nudt-sirst irstd-1k)
sets=("${benchmarks[@]}" isdd-ships backgrounds)

# learn NAME COMMAND... leaves NAME.onnx in OUT.
learn() {
  local name=$1
  shift
  [[ -f $out/$name.onnx ]] && return
  irwatch-train "$@" --out "$out/$name.pt"
  irwatch-train export "$out/$name.pt" --out "$out/$name.onnx"
}

case $paper in
usesnet)
  whole=(--mild-from 0 --side 256 --batch 4)
  learn usesnet-nuaa-sirst tune usesnet "$stills/nuaa-sirst" "${whole[@]}" --steps 300 --rate 2e-4 "$@"
  learn usesnet-irstd-1k tune usesnet "$stills/irstd-1k" "${whole[@]}" --steps 400 --rate 1e-4 --blend 0.6 "$@"
  # This set's outlines are furthest from the general model's. Mosaics teach them cheaply.
  nudt=("$stills/nudt-sirst" "${whole[@]}" --hold-out 0 --no-mine)
  learn outlines tune usesnet "${nudt[@]}" --mosaic 0.6 --steps 9300 --rate 6e-4 "$@"
  learn scenery tune "$out/outlines.pt" "${nudt[@]}" --mosaic 0.25 --steps 3000 --rate 3e-4 "$@"
  learn usesnet-nudt-sirst tune "$out/scenery.pt" "${nudt[@]}" --mosaic 0.5 --steps 3600 --rate 3e-4 --seed 1 "$@"
  for set in "${benchmarks[@]}"; do
    irwatch eval "$stills/$set" --model "$out/usesnet-$set.onnx" --report "$out/usesnet-$set.html"
    irwatch eval "$stills/$set" --model "$out/usesnet-$set.onnx" --sliced --no-baselines
  done
  ;;
ships)
  learn unet-2-ships train unet-2 "$stills/isdd-ships" --side 64 --batch 8 --rate 1e-3 --steps 1200 --hold-out 0.05 "$@"
  for model in "$out/unet-2-ships.onnx" fcnet; do
    irwatch eval "$stills/isdd-ships" --model "$model" --no-baselines
  done
  ;;
fcnet)
  for name in unet-2 fcnet; do
    learn "$name" train "$name" "${sets[@]/#/$stills/}" --batch 8 --rate 1e-3 "$@"
    for set in "${sets[@]}"; do
      irwatch eval "$stills/$set" --model "$out/$name.onnx" --no-baselines
    done
  done
  ;;
*)
  echo "papers.sh: $paper is not usesnet, ships or fcnet" >&2
  exit 2
  ;;
esac
