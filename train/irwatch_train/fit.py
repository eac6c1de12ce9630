"""The training loop: any network, any source of batches, seeded and resumable."""

import copy
import math
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from irwatch_train import InputError
from irwatch_train.loss import cross_entropy, detection_loss
from irwatch_train.model import FORMAT, Model, read_checkpoint, save_whole

SAVE_EVERY_S = 60.0


class Batch(NamedTuple):
    """Tensors of any type: bytes travel fastest. A weight of 0 leaves a pixel out of the loss."""

    image: Tensor  # (N, planes, H, W), grey levels from 0 to 255
    mask: Tensor  # (N, 1, H, W), 1 on a target
    weight: Tensor  # (N, 1, H, W)


# Makes a batch from a random generator and the share of the run that is done. Using no other state makes a run repeat.
Draw = Callable[[np.random.Generator, float], Batch]
# Of the logits, and a batch's mask and weight.
Loss = Callable[[Tensor, Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Recipe:
    steps: int
    rate: float = 2e-3  # the peak, after warming up and before the cosine decay
    seed: int = 0
    entropy: float = 0.25  # the weight of cross entropy beside Soft-IoU
    freeze_statistics: bool = False  # of batch normalisation: faster, and steadier on a small site's footage
    blend: float = 1.0  # how far the result goes from the starting weights towards the trained ones
    minutes: float = math.inf  # if the steps would take longer, the schedule follows the clock instead

    def rate_at(self, step: int, done: float) -> float:
        warmth = min(1.0, (step + 1) / min(200, self.steps / 10))
        return self.rate * warmth * (0.01 + 0.99 * math.cos(math.pi / 2 * done) ** 2)

    def schedule(self, step: int, done: float) -> Iterator[tuple[int, float]]:
        """Yields each step from this one on, with the share of the run that is done before it."""
        began = time.monotonic()
        while (share := max(step / self.steps, done + (time.monotonic() - began) / (60 * self.minutes))) < 1:
            yield step, share
            step += 1


class Machine(NamedTuple):
    """How a run is carried out, which changes what it learns by rounding at most."""

    device: str = "cpu"
    workers: int = 0
    compile: bool = False
    bfloat16: bool = False  # otherwise a CPU computes in float32, and a GPU in float16

    @staticmethod
    def of(options: Namespace) -> "Machine":
        return Machine(options.device, options.workers, options.compile, options.bfloat16)


def fit(
    model: Model,
    draw: Draw,
    recipe: Recipe,
    out: Path,
    machine: Machine | None = None,
    *,
    teacher: nn.Module | None = None,
    loss: Loss | None = None,
    watch: Callable[[nn.Module, int], None] | None = None,
) -> None:
    """Leaves a moving average of the weights in `model` and in `out`. A run that was cut short carries on.

    With a `teacher`, the network also learns to give its scores. `watch` is shown the average after each step.
    """
    machine = machine or Machine()
    run = _Run(model, recipe, machine, teacher, loss or partial(detection_loss, entropy=recipe.entropy))
    state = out.with_name(out.name + ".resume")
    first, done = run.restore(state) if state.exists() else (0, 0.0)
    loader = DataLoader(
        _Steps(draw, recipe.seed),
        batch_size=None,
        sampler=recipe.schedule(first, done),
        num_workers=machine.workers,
        pin_memory=run.device.type == "cuda",
        # Forked workers share the pictures. Any other kind would each be sent a copy.
        multiprocessing_context="fork" if machine.workers else None,
    )
    step, saved = first - 1, time.monotonic()
    with tqdm(loader, model.name, recipe.steps, initial=first, unit="step", disable=None) as bar:
        for step, done, batch in bar:
            cost = run.step(step, done, batch)
            if watch:
                watch(run.average.eval(), step)
            if step % 20 == 0:
                bar.set_postfix(loss=f"{cost.item():.3f}", refresh=False)
                run.check(step)
            if time.monotonic() - saved >= SAVE_EVERY_S:
                run.save(state, step + 1, done)
                saved = time.monotonic()
    run.check(step)
    print(f"{model.name}: {step + 1} steps")
    _move(model.net.to(run.device).state_dict().values(), run.averaged, recipe.blend)
    model.net.eval()
    model.save(out)
    state.unlink(missing_ok=True)


def _move(tensors: Iterable[Tensor], towards: Iterable[Tensor], share: float) -> None:
    pairs = [pair for pair in zip(tensors, towards, strict=True) if pair[0].is_floating_point()]
    torch._foreach_lerp_([tensor for tensor, _ in pairs], [goal for _, goal in pairs], share)


@dataclass
class _Steps(Dataset[tuple[int, float, Batch]]):
    draw: Draw
    seed: int

    def __getitem__(self, place: tuple[int, float]) -> tuple[int, float, Batch]:
        step, done = place
        return step, done, self.draw(np.random.default_rng((self.seed, step)), done)


class _Run:
    def __init__(self, model: Model, recipe: Recipe, machine: Machine, teacher: nn.Module | None, loss: Loss) -> None:
        self.recipe, self.device, self.loss = recipe, torch.device(machine.device), loss
        self.identity = {"name": model.name, "trained_on": model.trained_on} | asdict(recipe)
        self.teacher = teacher and self._placed(teacher).eval()
        self.net = self._placed(model.net).train(not recipe.freeze_statistics)
        self.average = copy.deepcopy(self.net)
        parameters = list(self.net.parameters())
        self.optimiser = torch.optim.AdamW(
            [
                {"params": [p for p in parameters if p.ndim > 1], "weight_decay": 0.05},
                {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
            ],
            betas=(0.9, 0.99),
            fused=True,
        )
        self.precision = torch.bfloat16 if machine.bfloat16 else torch.float16 if self.device.type == "cuda" else None
        self.scaler = torch.GradScaler(self.device.type, 2.0**10, enabled=self.precision == torch.float16)
        self.live, self.averaged = (list(net.state_dict().values()) for net in (self.net, self.average))
        if machine.compile:
            for net in filter(None, (self.net, self.teacher)):
                net.compile(dynamic=False)

    def _placed(self, net: nn.Module) -> nn.Module:
        return copy.deepcopy(net).to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def step(self, step: int, done: float, batch: Batch) -> Tensor:
        torch.manual_seed(self.recipe.seed * self.recipe.steps + step)  # for dropout
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.rate_at(step, done)
        self.optimiser.zero_grad()
        loss = self._cost(*(part.to(self.device, non_blocking=True) for part in batch))
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.net.parameters(), 1.0)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        _move(self.averaged, self.live, max(0.003, 10 / (step + 10)))
        return loss.detach()

    def _cost(self, image: Tensor, mask: Tensor, weight: Tensor) -> Tensor:
        image, mask, weight = image.float().to(memory_format=torch.channels_last), mask.float(), weight.float()
        with torch.autocast(self.device.type, self.precision, enabled=self.precision is not None):
            logits = self.net(image).float()
            with torch.no_grad():
                taught = self.teacher(image).float().sigmoid() if self.teacher else None
        loss = self.loss(logits, mask, weight)
        return loss if taught is None else loss + cross_entropy(logits, taught, weight) / 2

    def check(self, step: int) -> None:
        if not torch.cat([tensor.flatten() for tensor in self.averaged]).isfinite().all():
            raise InputError(f"training diverged by step {step}: lower the learning rate")

    def save(self, path: Path, steps_done: int, done: float) -> None:
        self.check(steps_done)
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        save_whole({"format": FORMAT, "run": self.identity, "progress": (steps_done, done)} | parts, path)

    def restore(self, path: Path) -> tuple[int, float]:
        stored = read_checkpoint(path)
        if stored.get("run") != self.identity:
            raise InputError(
                f"{path} is an unfinished run with other settings, {stored.get('run')}: use them or delete it"
            )
        for name, part in self._parts().items():
            part.load_state_dict(stored[name])
        return stored["progress"]

    def _parts(self) -> dict[str, Any]:
        return {"net": self.net, "average": self.average, "optimiser": self.optimiser, "scaler": self.scaler}
