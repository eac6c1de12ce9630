"""Cuts a crop from a labelled picture and varies it as cameras and codecs would."""

import io
import math
import zlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from irwatch_train.data.sample import Grey, Sample


@dataclass(frozen=True)
class Chances:
    """How often each change is made."""

    mirror: float
    slice: float  # USES-Net's slicing-aided augmentation: a part of the picture, enlarged up to twice
    turn: float
    negative: float  # light for dark, which makes new clutter of a picture that the network knows by heart
    tone: float
    noise: float
    compression: float
    scenery: float = 0.0  # the crop is varied strongly, and its targets are left out of the loss


STRONG = Chances(mirror=0.5, slice=0.3, turn=0.3, negative=0.06, tone=0.6, noise=0.2, compression=0.1)
# Some sets' masks sit a fraction of a pixel off their targets, always one way. Mirroring hides that, so it stops,
# except for scenery: a network that knows all its scenery by heart raises alarms on any other.
MILD = Chances(mirror=0.0, slice=0.15, turn=0.0, negative=0.0, tone=0.4, noise=0.04, compression=0.03, scenery=0.35)
NONE = Chances(0, 0, 0, 0, 0, 0, 0)


def crop(
    rng: np.random.Generator, sample: Sample, side: int, around: tuple[float, float] | None, chances: Chances
) -> Grey:
    """Returns (3, side, side): grey levels, mask and weight, from anywhere or else holding the (y, x) of `around`."""
    if rng.random() < chances.scenery:
        planes = crop(rng, sample, side, around, replace(STRONG, slice=chances.slice))
        planes[2] &= ~ndimage.maximum_filter(planes[1], 5)
        return planes
    extent = np.full(2, side)
    if rng.random() < chances.slice:
        # Sliced inference enlarges by exactly two, so that must be familiar.
        zoom = 2 if rng.random() < 0.5 else 2 ** rng.random() * rng.uniform(0.9, 1.1, 2)
        extent = np.rint(extent / zoom).astype(int)
    # The crop stays inside the picture. A network that has met only padded borders raises alarms along real ones.
    room = np.maximum(np.array(sample.grey.shape) - extent, 0)
    corner = rng.integers(room + 1) if around is None else around - rng.uniform(0.05, 0.95, 2) * extent
    top, left = np.clip(corner, 0, room).astype(int)
    window = np.s_[top : top + extent[0], left : left + extent[1]]
    planes = np.stack([sample.grey[window], sample.mask[window], sample.unsure[window]], dtype=np.uint8)
    if (short := extent - planes.shape[1:]).any():
        planes = np.pad(planes, [(0, 0), (0, short[0]), (0, short[1])], "reflect")
    if rng.random() < chances.turn:
        planes = _turned(planes, rng.uniform(-45, 45))
    if (extent != side).any():
        planes = np.stack([_resized(planes[0], side), *(_resized(255 * plane, side) > 127 for plane in planes[1:])])
    if rng.random() < chances.negative:
        planes[0], planes[1] = ~planes[0], 0
    planes[2] ^= 1
    for axis in (1, 2):
        if rng.random() < chances.mirror:
            planes = np.flip(planes, axis)
    if rng.random() < chances.mirror:
        planes = planes.transpose(0, 2, 1)
    planes[0] = degrade(rng, planes[0], chances)
    return planes


def _resized(plane: Grey, side: int) -> Grey:
    if not plane.any():
        return np.zeros((side, side), np.uint8)
    return np.asarray(Image.fromarray(plane).resize((side, side), Image.Resampling.BILINEAR))


def turned(sample: Sample) -> Sample:
    """Returns the picture turned by 20 to 70 degrees, as its name decides."""
    planes = np.stack([sample.grey, sample.mask, sample.unsure], dtype=np.uint8)
    grey, mask, unsure = _turned(planes, 20 + zlib.crc32(sample.name.encode()) % 51)
    return Sample(sample.name, grey, mask > 0, unsure > 0)


def _turned(planes: Grey, degrees: float) -> Grey:
    """Turns grey levels and masks about their middle, and fills the corners by reflection."""
    height, width = planes.shape[1:]
    border = math.ceil((math.hypot(height, width) - min(height, width)) / 2) + 2
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = width / 2, height / 2
    source = (cos, -sin, border + x - cos * x + sin * y, sin, cos, border + y - sin * x - cos * y)

    def turn(plane: Grey, resample: Image.Resampling) -> Grey:
        if not plane.any():
            return plane
        padded = Image.fromarray(np.pad(plane, border, "reflect"))
        return np.asarray(padded.transform((width, height), Image.Transform.AFFINE, source, resample))

    masks = (turn(255 * plane, Image.Resampling.BILINEAR) > 127 for plane in planes[1:])
    return np.stack([turn(planes[0], Image.Resampling.BICUBIC), *masks])


def degrade(rng: np.random.Generator, grey: Grey, chances: Chances) -> Grey:
    if rng.random() < chances.tone:
        curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.75, 1.35)
        mean = curve[int(grey[::4, ::4].mean())]
        grey = _levels(mean + (curve - mean) * rng.uniform(0.55, 1.35) + rng.uniform(-35, 35)).take(grey)
    if rng.random() < chances.noise:
        stripes = rng.uniform(0, 2) * rng.standard_normal(grey.shape[1], np.float32)  # an uncooled sensor's columns
        grey = _levels(grey + rng.uniform(0, 4) * rng.standard_normal(grey.shape, np.float32) + stripes)
    return compressed(grey, int(rng.integers(35, 90))) if rng.random() < chances.compression else grey


def _levels(values: NDArray[np.floating]) -> Grey:
    return np.rint(values).clip(0, 255).astype(np.uint8)


def compressed(grey: Grey, quality: int) -> Grey:
    """JPEG stands in for video codecs: it has their blocks and their ringing."""
    file = io.BytesIO()
    Image.fromarray(grey).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))
