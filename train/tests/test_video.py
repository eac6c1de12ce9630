import multiprocessing
import os
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from irwatch_train.video import batches, synthetic
from irwatch_train.video.batches import Batches, Mistakes, Pool
from irwatch_train.video.frames import Frame, read_clip


class Bright(torch.nn.Conv2d):
    """Calls every pixel of the picture over 150 a target."""

    def __init__(self):
        super().__init__(1, 1, 1)

    def forward(self, image):
        return image[:, :1] - 150


def test_mining_remembers_where_the_false_alarm_is_and_spares_what_is_unsure():
    picture, unsure = np.zeros((150, 400), np.uint8), np.zeros((150, 400), bool)
    picture[140, 300] = picture[30, 40] = 200
    unsure[30, 40] = True
    blank = Frame(np.zeros_like(picture), np.zeros_like(picture), np.zeros_like(unsure))
    pool = Pool([blank, Frame(picture, picture, unsure)], 1)
    Batches([pool], 500_000).mine(Bright(), 0)
    assert {pool.mistakes[i] for i in range(len(pool.mistakes))} == {(1, 300, 140)}


def test_a_worker_sees_the_latest_mistakes():
    mistakes, fork = Mistakes(), multiprocessing.get_context("fork")
    added, seen = fork.Event(), fork.SimpleQueue()
    worker = fork.Process(target=lambda: added.wait() and seen.put((len(mistakes), mistakes[0])))
    worker.start()
    for number in range(batches.REMEMBERED + 1):
        mistakes.add((number, 2, 3))
    added.set()
    assert seen.get() == (batches.REMEMBERED, (batches.REMEMBERED, 2, 3))
    worker.join()


def test_planes_are_kept_until_their_clip_changes(tmp_path, monkeypatch):
    asked = []

    def planes(command, **_):
        asked.append(command)
        out = Path(command[3].removeprefix("--out="))
        out.mkdir(parents=True)
        Image.new("L", (8, 16), len(asked)).save(out / "000001-1.png")

    def level(site):
        return read_clip(tmp_path / site / "clips/pier", tmp_path / "cache", 1, exact=True)[0].picture[0, 0]

    monkeypatch.setattr("subprocess.run", planes)
    for site in "ab":
        (clip := tmp_path / site / "clips/pier").mkdir(parents=True)
        (clip / "video.mp4").touch()
        (clip / "gt.txt").touch()
    assert [level("a"), level("b"), level("a")] == [1, 2, 1]
    os.utime(tmp_path / "a/clips/pier/video.mp4", (0, 0))
    assert level("a") == 3


def test_a_wisp_stands_still_on_a_clear_sky_and_is_no_target():
    rng = np.random.default_rng(0)
    sky, sea = (np.tile(rng.normal(100, spread, (32, 32)).astype(np.float32), (2, 1, 1)) for spread in (0, 8))
    before = sea.copy()
    for planes in (sky, sea):
        crop = synthetic.Crop(*planes, np.zeros((32, 32), bool), [])
        synthetic.add_wisp(rng, crop)
        assert not crop.targets and not crop.unsure.any()
    assert np.array_equal(*sky) and 3 < sky.max() - 100 <= synthetic.WISP_LEVELS
    assert np.array_equal(sea, before)
