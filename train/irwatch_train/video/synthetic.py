"""Adds to a crop what real footage has too little of: dim targets, and things that only look like targets."""

import math
import string
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from irwatch_train.video.frames import Target

Plane = NDArray[np.float32]

# A spot that stands still is a target where the clutter around it is under SMOOTH of its contrast, as on sky
# or water. It is scenery where the clutter is over ROUGH of it. In between, nobody could say.
SMOOTH, ROUGH = 0.12, 0.22
CONTEXT_PX = 14
# A soft spot that stands still is a wisp of cloud up to this many grey levels.
WISP_LEVELS, SOFT_PX = 14, 1.5


@dataclass
class Crop:
    picture: Plane
    background: Plane
    unsure: NDArray[np.bool_]
    targets: list[Target]

    def around(self, x: float, y: float, reach: float) -> tuple[slice, slice]:
        return np.s_[max(int(y - reach), 0) : int(y + reach) + 1, max(int(x - reach), 0) : int(x + reach) + 1]

    def clutter(self, x: float, y: float) -> tuple[float, float]:
        """Returns how much the background varies near a point, and how much the residual does."""
        near = self.around(x, y, CONTEXT_PX)
        ground = self.background[near]
        residual = self.picture[near] - ground
        # A horizon or a gradient leaves a place smooth.
        texture = np.abs(ground - ground.mean(1, keepdims=True)).mean()
        return float(texture), float(np.abs(residual - residual.mean()).mean())


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * math.pow(high / low, rng.random())


def add_spot(rng: np.random.Generator, crop: Crop) -> None:
    """A moving spot is always a target. A still one is a target or scenery by its surroundings."""
    x, y = rng.uniform(3, len(crop.picture) - 3, 2)
    if crop.unsure[crop.around(x, y, 10)].any():
        return
    texture, noise = crop.clutter(x, y)
    moving = rng.random() < 0.6
    sy = log_uniform(rng, 0.5, 1.3 if rng.random() < 0.7 else 2.6)
    sx = sy * log_uniform(rng, 0.8, 1.4 if rng.random() < 0.6 else 3.5)
    contrast = max(noise, 0.8) * log_uniform(rng, 5.5, 40) / math.sqrt(min(sx * sy, 2.5) + 0.3)
    contrast = min(
        max(contrast * (1 if moving else 1.4), rng.uniform(7, 12) + 10 * (sx * sy < 0.7), 0.5 * texture), 150
    )
    if not moving and texture > 3 and rng.random() < 0.8:
        contrast = min(texture / ROUGH * rng.uniform(0.4, 1), 150)
    elif not moving and (texture > SMOOTH * contrast or (sx > SOFT_PX and contrast < 1.5 * WISP_LEVELS)):
        return
    sign = -1 if rng.random() < 0.1 else 1
    near = crop.around(x, y, 3 * max(sx, sy) + 5)
    room = 255 - crop.picture[int(y), int(x)] if sign > 0 else crop.picture[int(y), int(x)]
    if room < 0.7 * contrast:
        return
    ys, xs = np.ogrid[near[0].start : near[0].stop, near[1].start : near[1].stop]
    ys, xs = ys[: crop.picture[near].shape[0]] + 0.5, xs[:, : crop.picture[near].shape[1]] + 0.5
    sharpness, ring = rng.uniform(1, 1.8), rng.uniform(0, 0.25) * (rng.random() < 0.3)

    def spot(dx: float, dy: float) -> Plane:
        r = (((xs - x - dx) / sx) ** 2 + ((ys - y - dy) / sy) ** 2) / 2
        # Cameras that sharpen leave a ring of the other sign.
        return np.asarray(sign * contrast * ((1 + ring) * np.exp(-(r**sharpness)) - ring * np.exp(-r / 4)), np.float32)

    crop.picture[near] += spot(0, 0)
    if not moving:
        crop.background[near] += rng.uniform(0.85, 1) * spot(*rng.normal(0, 0.15, 2))
    elif rng.random() < 0.25:  # so slow that the background holds it a little way behind
        angle = rng.uniform(0, 2 * math.pi)
        crop.background[near] += rng.uniform(0.3, 1) * spot(2.5 * sx * math.cos(angle), 2.5 * sy * math.sin(angle))
    if moving or texture <= SMOOTH * contrast:
        crop.targets.append(Target(x, y, 1.3 * sx, 1.3 * sy))
        crop.unsure[crop.around(x, y, 2 * max(sx, sy) + 1)] = True


def add_wisp(rng: np.random.Generator, crop: Crop) -> None:
    """Cloud seldom leaves a lone wisp on a clear sky, but one is enough to be confirmed in time."""
    side = len(crop.picture)
    x, y = rng.uniform(0, side, 2)
    texture, noise = crop.clutter(x, y)
    if crop.unsure[crop.around(x, y, CONTEXT_PX)].any() or texture > 2 or noise > 2.5:
        return
    sy = log_uniform(rng, 0.9, 2.2)
    sx = max(sy * log_uniform(rng, 1.3, 3.5), SOFT_PX)
    ys, xs = np.ogrid[:side, :side]
    wisp = rng.uniform(4, WISP_LEVELS) * np.exp(-(((xs - x) / sx) ** 2 + ((ys - y) / sy) ** 2) / 2)
    crop.picture += wisp
    crop.background += wisp


def add_overlay(rng: np.random.Generator, crop: Crop) -> None:
    """Burnt-in text or a reticle. When the camera moves it is missing from the background."""
    side = len(crop.picture)
    ink = Image.new("L", (side, side))
    pen, (x, y) = ImageDraw.Draw(ink), rng.uniform(0.1, 0.8, 2) * side
    if rng.random() < 0.7:
        text = "".join(rng.choice(list(string.ascii_uppercase + 2 * string.digits + ":.-/ "), rng.integers(3, 10)))
        pen.text((x - 12, y), text, 255, ImageFont.load_default(int(rng.integers(8, 20))))
    else:
        gap, arm, width = rng.integers(0, 8), rng.integers(6, 20), int(rng.integers(1, 3))
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            pen.line((x + gap * dx, y + gap * dy, x + (gap + arm) * dx, y + (gap + arm) * dy), 255, width)
    cover = ndimage.gaussian_filter(np.asarray(ink, np.float32) / 255, rng.uniform(0.2, 0.7))
    if (cover[crop.unsure] > 0.05).any():
        return
    level = rng.uniform(200, 255) if rng.random() < 0.8 else rng.uniform(0, 30)
    for plane in (crop.picture, crop.background)[: rng.integers(1, 3)]:
        plane += cover * (level - plane)


def add_stuck_pixel(rng: np.random.Generator, crop: Crop) -> None:
    """It has none of the blur that the lens gives to everything real."""
    y, x = rng.integers(len(crop.picture), size=2)
    if not crop.unsure[y, x]:
        offset = rng.choice((-1, 1, 1)) * log_uniform(rng, 25, 200)
        for plane in (crop.picture, crop.background)[: rng.integers(1, 3)]:
            plane[y, x] += offset


def invent_background(rng: np.random.Generator, crop: Crop) -> None:
    """Gives a still a past, in which each of its targets was either elsewhere or just where it is."""
    for target in list(crop.targets):
        near = crop.around(target.x, target.y, max(target.rx, target.ry) + 2)
        patch = crop.picture[near]
        ground = np.median(np.concatenate((patch[0], patch[-1], patch[:, 0], patch[:, -1])))
        crop.background[near] = np.minimum(patch, ground + 0.1 * (patch - ground))
        if rng.random() < 0.4 and crop.clutter(target.x, target.y)[0] < SMOOTH * (patch.max() - ground):
            crop.background[near] = patch
