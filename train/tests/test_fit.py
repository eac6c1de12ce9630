from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch
from conftest import scene, scenes

from irwatch_train import InputError
from irwatch_train import fit as fitting
from irwatch_train.fit import Batch, Machine, Recipe, fit
from irwatch_train.model import load, untrained


def draw(rng, done):
    grey, mask = (torch.tensor(plane)[None, None].float() for plane in scene(rng.integers(1000), 32, 32))
    return Batch(grey, mask, torch.ones_like(mask))


def fresh(name):
    torch.manual_seed(0)
    return untrained(name)


def test_a_run_that_was_cut_short_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SAVE_EVERY_S", 0)
    recipe, whole, drawn = Recipe(steps=4), fresh("unet-1"), []  # it has dropout
    fit(whole, draw, recipe, tmp_path / "whole.pt")

    def failing(rng, done):
        drawn.append(done)
        if len(drawn) == 3:
            raise KeyboardInterrupt
        return draw(rng, done)

    out = tmp_path / "parts.pt"
    with pytest.raises(KeyboardInterrupt):
        fit(fresh("unet-1"), failing, recipe, out)
    with pytest.raises(InputError, match="other settings"):
        fit(fresh("unet-1"), draw, replace(recipe, seed=1), out)
    fit(fresh("unet-1"), failing, recipe, out)
    assert drawn == [0, 0.25, 0.5, 0.5, 0.75]
    torch.testing.assert_close(load(out).net.state_dict(), whole.net.state_dict(), atol=0, rtol=0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["parts.pt", "whole.pt"]


def test_a_run_with_a_time_limit_fits_its_whole_schedule_into_it(monkeypatch):
    monkeypatch.setattr(fitting.time, "monotonic", count().__next__)  # a second for each step
    slow, quick = (list(Recipe(steps, minutes=1).schedule(0, 0)) for steps in (1000, 20))
    assert len(slow) == 59 and slow[-1] == (58, pytest.approx(59 / 60))
    assert len(quick) == 20 and quick[-1] == (19, 0.95)
    assert len(list(Recipe(1000, minutes=1).schedule(30, 0.5))) == 29


def test_workers_change_nothing_that_is_learnt(tmp_path):
    alone, helped = fresh("lookout-s"), fresh("lookout-s")
    fit(alone, draw, Recipe(steps=3), tmp_path / "out.pt")
    fit(helped, draw, Recipe(steps=3), tmp_path / "out.pt", Machine(workers=2))
    torch.testing.assert_close(alone.net.state_dict(), helped.net.state_dict(), atol=0, rtol=0)


def test_a_student_moves_towards_its_teacher(tmp_path):
    class Alarmist(torch.nn.Module):
        def forward(self, image):
            return torch.full_like(image, 5.0)

    means = []
    for teacher in (None, Alarmist()):
        model = load("lookout-s")
        fit(model, draw, Recipe(steps=10, freeze_statistics=True), tmp_path / "out.pt", teacher=teacher)
        means.append(model.net(scenes([0]).float()).mean().item())
    assert means[1] > means[0] + 1


def test_a_run_that_diverges_writes_no_model(tmp_path):
    def poisoned(rng, done):
        batch = draw(rng, done)
        return batch._replace(image=batch.image * (np.nan if done > 0.5 else 1))

    with pytest.raises(InputError, match="diverged"):
        fit(fresh("lookout-s"), poisoned, Recipe(steps=4), tmp_path / "out.pt")
    assert not list(tmp_path.iterdir())


def test_a_blend_stops_part_of_the_way(tmp_path):
    start, whole, part = (load("lookout-s") for _ in range(3))
    fit(whole, draw, Recipe(steps=2), tmp_path / "out.pt")
    fit(part, draw, Recipe(steps=2, blend=0.25), tmp_path / "out.pt")
    start, whole, part = (model.net.head[0].weight for model in (start, whole, part))
    assert not torch.equal(start, whole)
    torch.testing.assert_close(part, 0.75 * start + 0.25 * whole)
