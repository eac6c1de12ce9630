"""The video command."""

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from irwatch_train import InputError
from irwatch_train.data import read_set
from irwatch_train.data.clips import find_clips
from irwatch_train.export import export
from irwatch_train.fit import Machine, Recipe, fit
from irwatch_train.model import Model, load, untrained
from irwatch_train.nets.lookout import Lookout
from irwatch_train.nets.video import VideoLookout
from irwatch_train.video.batches import Batches, Pool
from irwatch_train.video.frames import Frame, from_still, read_clip
from irwatch_train.video.loss import peak_loss

# Of the crops. Folders of one kind have equal parts of its share.
SIMULATED, CLIPS, STILLS = 0.4, 0.38, 0.22
# Frames are taken often enough to give each folder about FRAMES, within these intervals.
FRAMES, INTERVALS_S = 4000, (0.07, 0.9)
CALIBRATION_BATCHES = 24
PEAK = 0.72  # where the tracker's default sensitivity sits: chosen with it, on the training clips


def video(options: Namespace) -> None:
    """Writes a checkpoint, and beside it the int8 and fp16 files that the daemon runs."""
    model = _temporal(load(options.model, options.network))
    pools = [
        Pool(_clips(folder, options, exact=True), SIMULATED / len(options.simulated), True)
        for folder in options.simulated
    ]
    pools += [Pool(_clips(folder, options, exact=False), CLIPS / len(options.clips)) for folder in options.clips]
    for folder in options.stills:
        pools.append(Pool([from_still(sample) for sample in read_set(folder, 1).train], STILLS / len(options.stills)))
    if not pools:
        raise InputError("name something to train on, with --clips, --simulated or --stills")
    names = (folder.resolve().name for folder in (*options.simulated, *options.clips, *options.stills))
    model.trained_on = list(dict.fromkeys([*(options.trained_on or model.trained_on), *names]))
    batches = Batches(pools, options.pixels)
    recipe = Recipe(options.steps, options.rate, options.seed, minutes=options.minutes)
    fit(model, batches, recipe, options.out, Machine.of(options), loss=peak_loss, watch=batches.mine)
    rng = np.random.default_rng(options.seed)
    export(
        model, options.out.with_suffix(".cpu.onnx"), "int8", (batches(rng).image for _ in range(CALIBRATION_BATCHES))
    )
    export(model, options.out.with_suffix(".gpu.onnx"), "fp16")


def _temporal(start: Model) -> Model:
    if isinstance(start.net, VideoLookout):
        return start
    if not isinstance(start.net, Lookout):
        raise InputError(f"only the Lookout networks take a temporal cue, not {start.name}")
    model = untrained(f"{start.name}-video")
    assert isinstance(model.net, VideoLookout)
    model.net.adopt(start.net)
    model.trained_on, model.peak = start.trained_on, PEAK
    return model


def _clips(folder: Path, options: Namespace, *, exact: bool) -> list[Frame]:
    clips = find_clips(folder)
    every_s = float(np.clip(10 * len(clips) / FRAMES, *INTERVALS_S))  # for clips of about 10 s
    cache = options.cache or options.out.with_suffix(".planes")
    with ThreadPoolExecutor(options.threads) as pool:
        frames = list(chain(*pool.map(partial(read_clip, cache=cache, every_s=every_s, exact=exact), clips)))
    if not frames:
        raise InputError(f"{folder} has no clips with gt.txt")
    return frames
