"""Chooses what each training crop shows: a target, a known false alarm, or anything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import ndimage

from irwatch_train import augment
from irwatch_train.data.sample import Grey, Sample
from irwatch_train.fit import Batch
from irwatch_train.nets.base import Network
from irwatch_train.predict import probabilities
from irwatch_train.score import Blobs

ON_TARGET, ON_NEGATIVE = 0.5, 0.25
MINING_THRESHOLD = 0.2  # low, to catch what would be an alarm in a slightly different picture
SEAM_PX = 4  # on each side of a mosaic's seams, which no camera shows, nothing is learnt

Spot = tuple[Sample, tuple[float, float]]


class Pool:
    """One set's training pictures, and the places in them that deserve more than their share of crops."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = samples
        self.targets: list[Spot] = [(s, (y, x)) for s in samples for y, x in Blobs(s.mask).centres]
        self.negatives: list[Spot] = []

    def mine(self, net: Network, samples: Sequence[Sample]) -> None:
        """Notes each place, clear of any label, where `net` comes near to an alarm."""
        for sample, probability in zip(samples, probabilities(net, samples, "mining"), strict=True):
            blobs = Blobs(probability > MINING_THRESHOLD)
            labelled = blobs.sums(ndimage.maximum_filter(sample.mask | sample.unsure, 7)) > 0
            self.negatives += [(sample, (y, x)) for y, x in blobs.centres[~labelled]]

    def choose(self, rng: np.random.Generator) -> tuple[Sample, tuple[float, float] | None]:
        luck = rng.random()
        spots = self.targets if luck < ON_TARGET else self.negatives if luck < ON_TARGET + ON_NEGATIVE else []
        if spots:
            return spots[rng.integers(len(spots))]
        return self.samples[int(rng.integers(len(self.samples)))], None


@dataclass
class Crops:
    """A source of batches for `fit`. Each pool supplies crops in proportion to its share."""

    pools: Sequence[Pool]
    shares: Sequence[float]
    side: int
    batch: int
    mild_from: float = 0.75  # the share of the run after which augmentation eases
    slicing: bool = True
    mosaic: float = 0.0  # the share of crops made of smaller ones, which hold more targets for their cost

    def __call__(self, rng: np.random.Generator, done: float) -> Batch:
        chances = augment.MILD if done >= self.mild_from else augment.STRONG
        return self.draw(rng, chances if self.slicing else replace(chances, slice=0))

    def draw(self, rng: np.random.Generator, chances: augment.Chances) -> Batch:
        crops = [
            self._mosaic(rng, chances) if rng.random() < self.mosaic else self._crop(rng, self.side, chances)
            for _ in range(self.batch)
        ]
        return Batch(*torch.from_numpy(np.array(crops)).split(1, 1))

    def _crop(self, rng: np.random.Generator, side: int, chances: augment.Chances) -> Grey:
        pool = self.pools[rng.choice(len(self.pools), p=np.divide(self.shares, sum(self.shares)))]
        sample, around = pool.choose(rng)
        return augment.crop(rng, sample, side, around, chances)

    def _mosaic(self, rng: np.random.Generator, chances: augment.Chances) -> Grey:
        across = 4 if self.side >= 256 else 2
        piece = self.side // across
        planes = np.block([[self._crop(rng, piece, chances) for _ in range(across)] for _ in range(across)])
        for seam in range(piece, self.side, piece):
            planes[2, seam - SEAM_PX : seam + SEAM_PX, :] = planes[2, :, seam - SEAM_PX : seam + SEAM_PX] = 0
        return planes
