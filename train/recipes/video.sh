#!/bin/bash
# The recipe of the video model, from a single-frame Lookout. It takes about two hours of one CPU core.
# usage: video.sh START DATA OUT     DATA holds stills/<set>/ and clips/train/<source>-<name>/; irwatch is on PATH
set -euo pipefail
start=$1 data=$(realpath "$2") out=$3

# simulate NAME OPTION...
simulate() { [[ -f $out/simulator/$1/gt.txt ]] || irwatch simulate --out "$out/simulator/$1" "${@:2}"; }

for seed in $(seq 1000 1399); do
  size=320x256
  ((seed % 6)) || size=640x512
  simulate "$seed" --scene random --seed "$seed" --size $size --fps 8 --seconds 4 --quantiser $((14 + seed % 7 * 2))
done
# What raises false alerts, such as a wisp of cloud, is rare: it takes many scenes to meet enough of it.
for seed in $(seq 1400 2099); do
  simulate "$seed" --scene random --seed "$seed" --size 320x256 --fps 6 --seconds 5 --quantiser $((12 + seed % 8 * 2))
  ((seed % 6)) || simulate "empty-$seed" --scene empty --seed "$seed" --fps 6 --seconds 4 --quantiser $((12 + (seed / 6 % 8) * 2))
done
for seed in $(seq 2100 2499); do
  simulate "$seed" --scene random --seed "$seed" --fps 5 --seconds 4 --quantiser $((12 + seed % 8 * 2))
  ((seed % 5 > 1 || seed > 2346)) ||
    simulate "empty-$seed" --scene empty --seed "$seed" --fps 5 --seconds 3 --quantiser $((12 + (seed / 5 % 8) * 2))
done

# Each source gets a folder, and so an equal share, however few clips it has.
for clip in "$data"/clips/train/*; do
  name=${clip##*/}
  mkdir -p "$out/clips/${name%%-*}"
  ln -sfn "$clip" "$out/clips/${name%%-*}/$name"
done

irwatch-train video "$start" --out "$out/video.pt" --steps 74000 --rate 2e-3 \
  --simulated "$out/simulator" --clips "$out"/clips/* --stills "$data"/stills/*
