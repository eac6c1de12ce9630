"""Labelled pictures, from any of the layouts that docs/training.md lists."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from irwatch_train import InputError
from irwatch_train.data.clips import find_clips, read_clip
from irwatch_train.data.sample import Sample
from irwatch_train.data.stills import is_still_set, read_stills

VALIDATION_SHARE = 0.15


@dataclass
class Set:
    """The training part of a folder. Its test split is never read."""

    name: str
    train: list[Sample]
    validation: list[Sample]


def read_set(folder: Path, frames_per_clip: int, hold_out: float = VALIDATION_SHARE) -> Set:
    """Holds out whole clips or single stills, by a hash of their names, so that every run holds out the same."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    if is_still_set(folder):
        groups = {sample.name: [sample] for sample in read_stills(folder)}
    else:
        groups = {clip.name: read_clip(clip, frames_per_clip) for clip in find_clips(folder)}
    if not groups:
        raise InputError(f"{folder} has nothing to train on: it needs images/ and masks/, or clips with gt.txt")
    names = sorted(groups, key=lambda name: (zlib.crc32(name.encode()), name))
    held = min(max(round(hold_out * len(names)), hold_out > 0), len(names) - 1)
    train, validation = ([sample for name in part for sample in groups[name]] for part in (names[held:], names[:held]))
    return Set(folder.resolve().name, train, validation)
