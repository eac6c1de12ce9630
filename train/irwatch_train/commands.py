"""What each command does with its options."""

import math
from argparse import Namespace
from collections.abc import Iterator

import numpy as np
import torch

from irwatch_train import InputError, augment, validate
from irwatch_train.crops import Crops, Pool
from irwatch_train.data import Set, read_set
from irwatch_train.export import export as write_onnx
from irwatch_train.fit import Machine, Recipe, fit
from irwatch_train.model import Model, load, untrained

CALIBRATION_BATCHES = 24


def train(options: Namespace) -> None:
    torch.manual_seed(options.seed)
    _learn(untrained(options.network), options, tuning=False)


def tune(options: Namespace) -> None:
    _learn(_start(options), options, tuning=True)


def calibrate(options: Namespace) -> None:
    model = _start(options)
    _check_for_stills(model, options)
    model.net.to(options.device)
    validate.calibrate(model, _sets(options), options.pd_loss)
    model.save(options.out)


def export(options: Namespace) -> None:
    model = _start(options)
    write_onnx(model, options.out, options.precision, _calibration(model, options))
    print(f"wrote {options.out}: {model.name}, {options.precision}, {options.out.stat().st_size / 1e6:.1f} MB")


def _learn(model: Model, options: Namespace, *, tuning: bool) -> None:
    _check_for_stills(model, options)
    teacher = load(options.teacher).net if options.teacher else None
    for net in filter(None, (model.net, teacher)):
        if options.side % net.multiple:
            raise InputError(f"--side must be a multiple of {net.multiple} for this network")
    if options.shares and len(options.shares) != len(options.data):
        raise InputError(f"--shares needs {len(options.data)} numbers, one for each folder")
    sets = _sets(options)
    if not any(sample.mask.any() for s in sets for sample in s.train):
        raise InputError(
            "no training picture holds a target, so the model would learn to see nothing: add some that do"
        )
    model.net.to(options.device)
    pools = [_tuning_pool(model, s, options) if tuning else Pool(s.train) for s in sets]
    shares = options.shares or [math.sqrt(len(s.train)) for s in sets]
    crops = Crops(pools, shares, options.side, options.batch, options.mild_from, options.slicing, options.mosaic)
    recipe = Recipe(
        options.steps, options.rate, options.seed, options.entropy, options.freeze, options.blend, options.minutes
    )
    model.trained_on = list(dict.fromkeys([*model.trained_on, *(s.name for s in sets)]))
    fit(model, crops, recipe, options.out, Machine.of(options), teacher=teacher)
    validate.calibrate(model, sets, options.pd_loss)
    model.save(options.out)


def _tuning_pool(model: Model, data: Set, options: Namespace) -> Pool:
    turned = [augment.turned(sample) for sample in data.train] if options.seen else []
    pool = Pool(data.train + turned)
    if options.mine:
        pool.mine(model.net, turned or data.train)
        print(f"{data.name}: {len(pool.negatives)} hard negatives")
    return pool


def _calibration(model: Model, options: Namespace) -> Iterator[torch.Tensor]:
    """Reads the data only if the export asks for a batch, as int8 does."""
    _check_for_stills(model, options)
    if not options.data:
        raise InputError("int8 needs pictures to calibrate on: name a folder after the model")
    pools = [Pool(s.train) for s in _sets(options)]
    crops, rng = Crops(pools, [1] * len(pools), side=128, batch=8), np.random.default_rng(0)
    for _ in range(CALIBRATION_BATCHES):
        yield crops.draw(rng, augment.NONE).image


def _start(options: Namespace) -> Model:
    model = load(options.model, options.network)
    model.trained_on = options.trained_on or model.trained_on
    return model


def _sets(options: Namespace) -> list[Set]:
    sets = [read_set(folder, options.frames_per_clip, options.hold_out) for folder in options.data]
    if options.seen:
        for s in sets:
            s.validation = [augment.turned(sample) for sample in s.validation]
    return sets


def _check_for_stills(model: Model, options: Namespace) -> None:
    if len(model.net.planes) > 1:
        raise InputError(f"{model.name} reads {' and '.join(model.net.planes)}, and {options.command} has only stills")
