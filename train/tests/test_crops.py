from dataclasses import replace

import numpy as np
import pytest
from conftest import scene
from scipy import ndimage

from irwatch_train import augment
from irwatch_train.crops import Crops, Pool
from irwatch_train.data.sample import Sample
from irwatch_train.nets.base import Network, output_layer
from irwatch_train.predict import probability


class Bright(Network):
    """Calls every pixel over 150 a target."""

    stride, margin = 1, 4

    def __init__(self, tile=0):
        super().__init__()
        self.tile, self.layer = tile, output_layer(1, 1)

    def coarse(self, image):
        assert not self.tile or image.shape[2:] == (self.tile, self.tile)
        return image - 150.5


def sample(seed=0, height=64, width=96):
    grey, mask = scene(seed, height, width)
    return Sample(f"sea-{seed}", grey, mask, np.zeros_like(mask))


def offset(grey, mask):
    return np.hypot(*np.subtract(ndimage.center_of_mass(grey > 135), ndimage.center_of_mass(mask)))


@pytest.mark.parametrize("side", [64, 128])
def test_the_mask_follows_the_picture_through_slicing_and_mirroring(side):
    chances, areas = replace(augment.NONE, mirror=0.5, slice=0.5), []
    for seed in range(30):
        s = sample(seed)
        grey, mask, weight = augment.crop(np.random.default_rng(seed), s, side, np.argwhere(s.mask)[4], chances)
        assert grey.shape == (side, side) and weight.all()
        assert grey[mask > 0].min() > grey[mask == 0].mean() + 10 and grey[mask == 0].max() < 150
        areas.append(mask.sum())
    assert max(areas) > 2 * s.mask.sum()


def test_the_mask_follows_a_turned_crop():
    s, moved = sample(3, 64, 64), 0
    s.grey, s.mask = (np.roll(p, 20 - np.argwhere(s.mask)[0], (0, 1)) for p in (s.grey, s.mask))
    for seed in range(10):
        grey, mask, _ = augment.crop(np.random.default_rng(seed), s, 64, None, replace(augment.NONE, turn=1))
        assert offset(grey, mask) < 0.6
        moved = max(moved, offset(grey, s.mask))
    assert moved > 5


def test_scenery_is_varied_and_teaches_nothing_of_its_targets():
    s, chances = sample(0, 64, 64), replace(augment.NONE, scenery=1)
    crops = np.array([augment.crop(np.random.default_rng(seed), s, 64, None, chances) for seed in range(10)])
    assert len({mask.tobytes() for mask in crops[:, 1]}) > 4
    assert not (crops[:, 1] & crops[:, 2]).any() and crops[:, 2].mean() > 0.9


def test_a_negative_has_no_targets():
    s = sample(0, 64, 64)
    grey, mask, weight = augment.crop(np.random.default_rng(0), s, 64, None, replace(augment.NONE, negative=1))
    assert np.array_equal(grey, 255 - s.grey) and not mask.any() and weight.all()


def test_the_mask_follows_a_turned_picture():
    original = sample(3, 200, 200)
    original.grey, original.mask = (
        np.roll(p, 80 - np.argwhere(original.mask)[0], (0, 1)) for p in (original.grey, original.mask)
    )
    turned = augment.turned(original)
    assert offset(turned.grey, turned.mask) < 0.6
    assert offset(turned.grey, original.mask) > 5


def test_compression_leaves_blocks():
    grey = augment.compressed(np.random.default_rng(0).normal(100, 3, (64, 64)).astype(np.uint8), 35).astype(int)
    steps = abs(np.diff(grey)).mean(0)
    assert steps[7::8].mean() > 1.5 * np.delete(steps, np.s_[7::8]).mean()


def test_mining_finds_the_unlabelled_spot_and_crops_then_show_it():
    s = Sample("pier", *np.zeros((1, 400, 400), np.uint8), *np.zeros((2, 400, 400), bool))
    s.grey[50, 50] = s.grey[200, 200] = 200
    s.mask[50, 50] = s.unsure[200, 200] = True
    s.grey[300, 100] = 222
    pool = Pool([s])
    crops = Crops([pool], [1], side=16, batch=200)

    def shown():
        return (crops.draw(np.random.default_rng(0), augment.NONE).image == 222).sum()

    assert shown() < 3
    pool.mine(Bright(), pool.samples)
    assert [place for _, place in pool.negatives] == [(300, 100)]
    assert shown() > 30


def test_a_mosaic_holds_more_targets_and_learns_nothing_on_its_seams():
    pools = [Pool([sample(seed, 200, 200) for seed in range(5)])]
    plain, mosaic = (
        Crops(pools, [1], side=64, batch=50, mosaic=share).draw(np.random.default_rng(0), augment.NONE)
        for share in (0, 1)
    )
    assert mosaic.mask.sum() > 2 * plain.mask.sum()
    assert plain.weight.all() and mosaic.weight[..., :28, :28].all()
    assert not mosaic.weight[..., 28:36, :].any() and not mosaic.weight[..., 28:36].any()


@pytest.mark.parametrize("tile", [0, 32, 128])
def test_tiles_cover_the_picture(tile):
    grey = np.random.default_rng(0).integers(0, 256, (50, 99), np.uint8)
    assert np.array_equal(probability(Bright(tile), grey) > 0.5, grey > 150)
