"""Pictures with their backgrounds and their targets, from clips, from the simulator and from stills."""

import os
import subprocess
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from irwatch_train import InputError
from irwatch_train.data.clips import labels_file, source_of
from irwatch_train.data.mot import Box, read_boxes
from irwatch_train.data.sample import Grey, Mask, Sample, pictures, read_grey

# The daemon follows anything longer at the next coarser scale, and uses a coarse scale for nothing shorter.
LONGEST_PX, SHORTEST_COARSE_PX = 48, 5
FAINTEST = 6  # grey levels: a network that is asked to find less learns to guess


class Target(NamedTuple):
    """An ellipse by its centre and semi-axes. Where it is not `outlined`, only the place is known."""

    x: float
    y: float
    rx: float
    ry: float
    outlined: bool = True


@dataclass
class Frame:
    picture: Grey
    background: Grey | None  # a still has none
    unsure: Mask  # neither target nor scenery
    targets: list[Target] = field(default_factory=list)


def read_clip(clip: Path, cache: Path, every_s: float, *, exact: bool) -> list[Frame]:
    """`exact` boxes are the simulator's. Drawn ones are loose, and miss some objects."""
    labels = labels_file(clip)
    assert labels
    boxes, frames = read_boxes(labels), []
    for path in _planes(clip, cache, every_s):
        number, scale = map(int, path.stem.split("-"))
        if boxes and not exact and number - 1 not in boxes:
            continue  # the target may be there unlabelled
        picture, background = np.split(read_grey(path), 2)
        frame = Frame(picture, background, np.zeros(picture.shape, bool) if exact else _unlabelled(picture, background))
        for box in boxes.get(number - 1, []):
            scaled = Box(box.left / scale, box.top / scale, box.width / scale, box.height / scale, box.counted)
            _label(frame, scaled, coarse=scale > 1, exact=exact)
        frames.append(frame)
    return frames


def from_still(sample: Sample) -> Frame:
    blobs = ndimage.find_objects(ndimage.label(sample.mask, np.ones((3, 3)))[0])
    frame = Frame(sample.grey, None, sample.unsure.copy())
    for rows, columns in blobs:
        box = Box(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
        _label(frame, box, coarse=False, exact=True)
    return frame


def _planes(clip: Path, cache: Path, every_s: float) -> list[Path]:
    """The daemon itself registers the backgrounds, so that training meets its very mistakes."""
    source = source_of(clip).resolve()
    # A clip that has been replaced, or another of the same name, must not be given these planes.
    identity = f"{source} {source.stat().st_mtime_ns} {every_s}"
    folder = cache / f"{clip.name}-{zlib.crc32(os.fsencode(identity)):08x}"
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        command = ["irwatch", "planes", str(source), f"--out={partial}", f"--every={every_s}s"]
        try:
            subprocess.run(command, check=True, capture_output=True, text=True)
        except FileNotFoundError:
            raise InputError("training on video needs the irwatch program on PATH") from None
        except subprocess.CalledProcessError as error:
            raise InputError(error.stderr.strip()) from None
        partial.rename(folder)
    return pictures(folder)


def _label(frame: Frame, box: Box, *, coarse: bool, exact: bool) -> None:
    target = _ellipse(box)
    rows, columns = (
        slice(max(round(centre - radius) - 1, 0), max(round(centre + radius) + 2, 0))
        for centre, radius in ((target.y, target.ry), (target.x, target.rx))
    )
    patch = frame.picture[rows, columns]
    frame.unsure[rows, columns] = True
    if not patch.size or (exact and np.ptp(patch) < FAINTEST):
        return
    if not exact:
        target = _tightened(target, patch, columns.start, rows.start)
    length = 2 * max(target.rx, target.ry)
    if box.counted and length <= LONGEST_PX and (not coarse or (length >= SHORTEST_COARSE_PX and target.outlined)):
        frame.targets.append(target)


def _tightened(loose: Target, patch: Grey, left: int, top: int) -> Target:
    """Spans every bright piece inside a drawn box, so that a drone's motors are one target and not four."""
    rim = np.ones(patch.shape, bool)
    rim[1:-1, 1:-1] = False
    ground = float(np.median(patch[rim]))
    bright = patch > ground + max(0.35 * (patch.max() - ground), FAINTEST)
    if not bright.any() or bright[rim].any():
        return Target(loose.x, loose.y, max(loose.rx / 2, 2.5), max(loose.ry / 2, 2.5), outlined=False)
    ys, xs = np.nonzero(bright)
    return _ellipse(Box(left + int(xs.min()), top + int(ys.min()), int(np.ptp(xs)) + 1, int(np.ptp(ys)) + 1))


def _ellipse(box: Box) -> Target:
    return Target(box.left + box.width / 2, box.top + box.height / 2, box.width / 2, box.height / 2)


def _unlabelled(picture: Grey, background: Grey) -> Mask:
    """Marks whatever plainly moves across a smooth background: it is a bird that nobody boxed."""
    ground = background.astype(np.float32)
    residual = picture - ground
    rough = ndimage.uniform_filter(np.abs(ground - ndimage.uniform_filter(ground, 5)), 17) > 1.2
    # The bar is above the specks that a codec leaves when it refreshes a picture.
    mover = (residual > 20 + 4 * ndimage.uniform_filter(np.abs(residual), 25)) & ~rough
    return np.asarray(ndimage.maximum_filter(mover, 9))
