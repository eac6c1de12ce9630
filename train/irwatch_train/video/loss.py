"""A loss on peaks. The tracker reads a blob's highest score as its probability, so that is what is fitted."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from irwatch_train.video.synthetic import Crop

MOST_TARGETS = 32  # in a crop
CANDIDATE_PX = 8  # each such block of scenery can raise one false alarm
OUTLINE_WEIGHT = 0.5
FALSE_WEIGHT = 2.0  # crops hold far more targets than the world does


def labels_of(crop: Crop) -> NDArray[np.float32]:
    """Returns four planes: the outlines, each target's number on its core, the scenery, and the outlines' weights."""
    planes = np.zeros((4, *crop.picture.shape), np.float32)
    inside, numbers, scenery, weight = planes
    scenery[:] = ~crop.unsure
    for number, target in enumerate(crop.targets[: MOST_TARGETS - 1], 1):
        rx, ry = max(target.rx, 1.1), max(target.ry, 1.1)
        near = crop.around(target.x, target.y, max(rx, ry) + 5)
        height, width = inside[near].shape
        dx = np.arange(width) + (near[1].start + 0.5 - target.x)
        dy = np.arange(height)[:, None] + (near[0].start + 0.5 - target.y)
        core = (dx / rx) ** 2 + (dy / ry) ** 2 <= 1
        fringe = (abs(dx) <= rx + 1) & (abs(dy) <= ry + 1)
        halo = (abs(dx) <= rx + 4) & (abs(dy) <= ry + 4)
        numbers[near][core] = number
        scenery[near][halo] = 0
        if target.outlined:
            area = max(int(core.sum()), 1)
            inside[near][core] = 1
            weight[near][core | (halo & ~fringe)] = (1 + math.log2(1 + area / 16) / 2) / area
    return planes


def peak_loss(logits: Tensor, labels: Tensor, weight: Tensor) -> Tensor:
    inside, numbers, scenery = labels.split(1, 1)
    absent = torch.full((len(logits), MOST_TARGETS), 100.0, device=logits.device)
    peaks = absent.scatter_reduce(1, numbers.flatten(1).long(), logits.flatten(1), "amax", include_self=False)[:, 1:]
    missed = F.softplus(-peaks)
    false = F.softplus(F.max_pool2d(logits - 30 * (1 - scenery), CANDIDATE_PX))
    outline = F.binary_cross_entropy_with_logits(logits, inside, weight, reduction="sum")
    return (missed.sum() + FALSE_WEIGHT * false.sum() + OUTLINE_WEIGHT * outline) / (logits.numel() / 4096)
