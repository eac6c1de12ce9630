"""Draws training batches from frames, and keeps finding the network's own false alarms to draw more of."""

import math
from dataclasses import dataclass, field

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn import functional as F

from irwatch_train.fit import Batch
from irwatch_train.video import synthetic
from irwatch_train.video.frames import LONGEST_PX, Frame, Target
from irwatch_train.video.loss import labels_of
from irwatch_train.video.synthetic import Crop, Plane, log_uniform

# The daemon follows a target in a window of 64 pixels and sweeps in large tiles, so both must be familiar.
SIDES = (64, 64, 96, 128)
MINED_SIDE, MINE_EVERY = 192, 4
MINED_SHARE = 0.5  # pixels searched for each that is trained on
REMEMBERED = 4000  # false alarms, for each pool
ON_TARGET, ON_MISTAKE = 0.35, 0.4
# A simulated sea's mistakes are waves, which the tracker dismisses. Dwelling on them costs the faint boats.
ON_SIMULATED = 0.55, 0.15

Place = tuple[int, float, float]  # a frame's number in its pool, x and y


class Mistakes:
    """The latest false alarms, in memory that the processes which cut crops share."""

    def __init__(self) -> None:
        self._places = torch.zeros(REMEMBERED, 3, dtype=torch.int32).share_memory_().numpy()
        self._count = torch.zeros(1, dtype=torch.int64).share_memory_().numpy()

    def __len__(self) -> int:
        return min(int(self._count[0]), REMEMBERED)

    def __getitem__(self, index: int) -> Place:
        number, x, y = self._places[index].tolist()
        return number, x, y

    def add(self, place: Place) -> None:
        self._places[self._count[0] % REMEMBERED] = place
        self._count[0] += 1


@dataclass
class Pool:
    frames: list[Frame]
    share: float
    simulated: bool = False
    mistakes: Mistakes = field(default_factory=Mistakes)

    def __post_init__(self) -> None:
        # A coarse scale is drawn as often as its area deserves, but not less than a quarter as often as a small frame.
        areas = np.clip([frame.picture.size for frame in self.frames], 20_000, 120_000)
        self.cumulative = np.cumsum(areas) / areas.sum()
        self.targets = [(number, t.x, t.y) for number, frame in enumerate(self.frames) for t in frame.targets]

    def any_place(self, rng: np.random.Generator) -> Place:
        number = min(int(np.searchsorted(self.cumulative, rng.random())), len(self.frames) - 1)
        height, width = self.frames[number].picture.shape
        return number, rng.uniform(0, width), rng.uniform(0, height)

    def place(self, rng: np.random.Generator) -> Place:
        luck = rng.random()
        on_target, on_mistake = ON_SIMULATED if self.simulated else (ON_TARGET, ON_MISTAKE)
        if luck < on_target and self.targets:
            return self.targets[rng.integers(len(self.targets))]
        if luck > 1 - on_mistake and len(self.mistakes) > 20:
            return self.mistakes[int(rng.integers(len(self.mistakes)))]
        return self.any_place(rng)


@dataclass
class Batches:
    pools: list[Pool]
    pixels: int  # in a batch

    def __call__(self, rng: np.random.Generator, _done: float = 0) -> Batch:
        side = int(rng.choice(SIDES))
        crops = [self._crop(rng, side) for _ in range(max(self.pixels // side**2, 2))]
        image = np.array([(crop.picture, crop.background) for crop in crops]).round().clip(0, 255).astype(np.uint8)
        labels = torch.from_numpy(np.stack([labels_of(crop) for crop in crops]))
        return Batch(torch.from_numpy(image), labels[:, :-1].byte(), labels[:, -1:].half())

    @torch.no_grad()
    def mine(self, net: nn.Module, step: int) -> None:
        """Now and then looks at pieces of some frames, and remembers the two worst false alarms in each."""
        if step % MINE_EVERY:
            return
        rng, pieces, origins = np.random.default_rng(step), [], []
        for _ in range(math.ceil(MINE_EVERY * MINED_SHARE * self.pixels / MINED_SIDE**2)):
            pool = self._pool(rng)
            number, x, y = pool.any_place(rng)
            crop, left, top = _cut(pool.frames[number], x - MINED_SIDE / 2, y - MINED_SIDE / 2, MINED_SIDE, MINED_SIDE)
            pieces.append(np.array((crop.picture, crop.background, crop.unsure), np.uint8))
            origins.append((pool, number, left, top))
        image, unsure = torch.from_numpy(np.array(pieces)).to(next(net.parameters()).device).float().split(2, 1)
        logits = net(image.to(memory_format=torch.channels_last)) - 100 * F.max_pool2d(unsure, 5, 1, 2)
        peaks, places = (part.flatten(1) for part in F.max_pool2d(logits, 16, return_indices=True))
        peaks, worst = peaks.topk(2)
        found = places.gather(1, worst).where(peaks > -2.5, -1).tolist()
        for (pool, number, left, top), pixels in zip(origins, found, strict=True):
            for pixel in pixels:
                if pixel >= 0:
                    pool.mistakes.add((number, left + pixel % MINED_SIDE, top + pixel // MINED_SIDE))

    def _pool(self, rng: np.random.Generator) -> Pool:
        shares = np.array([pool.share for pool in self.pools])
        return self.pools[rng.choice(len(shares), p=shares / shares.sum())]

    def _crop(self, rng: np.random.Generator, side: int) -> Crop:
        pool = self._pool(rng)
        number, x, y = pool.place(rng)
        frame = pool.frames[number]
        extent = round(side / log_uniform(rng, 0.8, 1.4 if pool.simulated else 2.5)) if rng.random() < 0.25 else side
        at_x, at_y = rng.uniform(0.15, 0.85, 2) * extent
        crop = _cut(frame, x - at_x, y - at_y, extent, side)[0]
        if frame.background is None:
            synthetic.invent_background(rng, crop)
        _vary(rng, crop, still=frame.background is None)
        if not pool.simulated:
            for _ in range(rng.poisson(side**2 / 3200)):
                synthetic.add_spot(rng, crop)
        if rng.random() < 0.15:
            synthetic.add_wisp(rng, crop)
        if rng.random() < 0.05:
            synthetic.add_overlay(rng, crop)
        if rng.random() < 0.08:
            synthetic.add_stuck_pixel(rng, crop)
        return crop


def _cut(frame: Frame, x: float, y: float, extent: int, side: int) -> tuple[Crop, int, int]:
    """Cuts a square that stays inside the frame, and resizes it from `extent` to `side`."""
    height, width = frame.picture.shape
    left, top = int(min(max(x, 0), max(width - extent, 0))), int(min(max(y, 0), max(height - extent, 0)))
    zoom = side / extent

    def cut(whole: np.ndarray, beyond: float | None = None) -> Plane:
        part = whole[top : top + extent, left : left + extent].astype(np.float32)
        if part.shape != (extent, extent):
            short = [(0, extent - length) for length in part.shape]
            part = np.pad(part, short, "reflect") if beyond is None else np.pad(part, short, constant_values=beyond)
        return (
            part if extent == side else np.array(Image.fromarray(part).resize((side, side), Image.Resampling.BILINEAR))
        )

    moved = (
        Target((t.x - left) * zoom, (t.y - top) * zoom, t.rx * zoom, t.ry * zoom, t.outlined) for t in frame.targets
    )
    targets = [t for t in moved if min(t.x, t.y) > 1 and max(t.x, t.y) < side - 1 and 2 * max(t.rx, t.ry) <= LONGEST_PX]
    background = frame.picture if frame.background is None else frame.background
    return Crop(cut(frame.picture), cut(background), cut(frame.unsure, 1) > 0.1, targets), left, top


def _vary(rng: np.random.Generator, crop: Crop, *, still: bool) -> None:
    """Never upside down: sky above and water below is part of what tells a contact from scenery."""
    side = len(crop.picture)
    if rng.random() < 0.5:
        crop.picture, crop.background = np.fliplr(crop.picture).copy(), np.fliplr(crop.background).copy()
        crop.unsure = np.fliplr(crop.unsure).copy()
        crop.targets = [t._replace(x=side - t.x) for t in crop.targets]
    if still or rng.random() < 0.25:  # imperfect registration
        for axis in (0, 1):
            shift = float(np.clip(rng.normal(0, 0.3), -0.9, 0.9))
            edge = np.clip(np.arange(side) + (1 if shift > 0 else -1), 0, side - 1)
            crop.background += abs(shift) * (crop.background.take(edge, axis) - crop.background)
    if rng.random() < 0.7:
        mean, gain, offset = crop.picture.mean(), log_uniform(rng, 0.6, 1.8), rng.uniform(-45, 45)
        toned = [(plane - mean) * gain + mean + offset for plane in (crop.picture, crop.background)]
        if all(
            2 < toned[0][int(t.y), int(t.x)] < 253 or crop.picture[int(t.y), int(t.x)] > mean + 60 for t in crop.targets
        ):
            crop.picture, crop.background = (plane.clip(0, 255).astype(np.float32) for plane in toned)
    if still or rng.random() < 0.25:
        sigma = log_uniform(rng, 0.3, 2.5 if still else 1.5)
        crop.picture += sigma * rng.standard_normal((side, side), np.float32)
        crop.background += 0.6 * sigma * rng.standard_normal((side, side), np.float32)
    if rng.random() < 0.2:  # the camera's gain control
        crop.background = crop.background * np.float32(rng.uniform(0.93, 1.07)) + np.float32(rng.uniform(-6, 6))
