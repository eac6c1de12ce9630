"""The irwatch-train command line: options and wiring only."""

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from irwatch_train import InputError, commands
from irwatch_train.data import VALIDATION_SHARE
from irwatch_train.export import PRECISIONS
from irwatch_train.nets import NETWORKS
from irwatch_train.video.command import video

Parser = argparse.ArgumentParser


def main(arguments: Sequence[str] | None = None) -> None:
    options = parser().parse_args(arguments)
    try:
        torch.set_num_threads(options.threads)
        options.run(options)
    except (InputError, OSError) as error:
        sys.exit(f"irwatch-train: {error}")
    except KeyboardInterrupt:
        sys.exit("irwatch-train: interrupted. The same command carries on from the last minute saved.")


def parser() -> Parser:
    root = Parser(prog="irwatch-train", description="Trains, tunes and exports the networks that irwatch runs.")
    subcommands = root.add_subparsers(dest="command", required=True)

    def command(name: str, run: Callable[[argparse.Namespace], None], summary: str) -> Parser:
        p = subcommands.add_parser(name, help=summary, description=summary)
        p.set_defaults(run=run, seen=False, blend=1.0, freeze=False)
        p.add_argument("--out", type=Path, required=True, metavar="FILE", help="the file to write")
        _option(p, "--threads", positive(int), torch.get_num_threads(), "CPU threads")
        return p

    p = command("train", commands.train, "Train a network from nothing.")
    p.add_argument("network", choices=NETWORKS, metavar="NETWORK", help=", ".join(NETWORKS))
    _learning(p, steps=60_000, rate=2e-3, side=256, mild_from=0.75)

    p = command("tune", commands.tune, "Train further from a model's weights.")
    _model(p)
    _learning(p, steps=2000, rate=2e-4, side=128, mild_from=0.3)
    _seen(p)
    _option(p, "--blend", positive(float), 1.0, "how far to go from the model's weights towards the tuned ones")
    _switch(p, "--freeze", "keep the statistics of batch normalisation, as suits a short run")
    _switch(p, "--mine", "first find the model's false alarms, and show them more often")

    p = command("video", video, "Give Lookout a temporal cue, or tune one that has it, and export it.")
    _model(p)
    for flag, meaning in (
        ("--clips", "folders of clips with drawn boxes"),
        ("--simulated", "folders of clips from irwatch simulate"),
        ("--stills", "folders of images and masks"),
    ):
        p.add_argument(flag, nargs="+", type=Path, default=[], metavar="DIR", help=meaning)
    p.add_argument("--cache", type=Path, metavar="DIR", help="for the clips' backgrounds (default: beside --out)")
    _option(p, "--pixels", positive(int), 100_000, "pixels in a batch")
    _run(p, steps=2000, rate=5e-4)
    _device_option(p)

    p = command("calibrate", commands.calibrate, "Choose a model's thresholds on the validation split.")
    _model(p)
    _validation(p)
    _seen(p)

    p = command("export", commands.export, "Write the ONNX file that irwatch runs.")
    _model(p)
    _data(p, "*")
    p.add_argument("--precision", choices=PRECISIONS, default="fp32", help="int8 for Lookout on a CPU, fp16 for a GPU")
    return root


def positive(kind: Callable[[str], float], *, or_zero: bool = False) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not (0 < value < math.inf or (or_zero and value == 0)):
            raise argparse.ArgumentTypeError(f"{text} is not {'0 or ' * or_zero}above 0")
        return value

    return number


def _device(name: str) -> str:
    if name != "cpu" and name not in ["cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]:
        raise argparse.ArgumentTypeError(f"{name} is not cpu, cuda or cuda:N for one of this machine's GPUs")
    if name != "cpu" and not torch.cuda.is_available():
        raise argparse.ArgumentTypeError("PyTorch finds no CUDA device here")
    return name


def _option(p: Parser, flag: str, kind: Callable[[str], Any], default: Any, meaning: str) -> None:
    p.add_argument(flag, type=kind, default=default, help=f"{meaning} (default: {default})")


def _switch(p: Parser, flag: str, meaning: str) -> None:
    p.add_argument(flag, action=argparse.BooleanOptionalAction, default=True, help=f"{meaning} (default: on)")


def _model(p: Parser) -> None:
    p.add_argument("model", metavar="MODEL", help="a shipped model's name, a checkpoint, or an fp16 or fp32 export")
    p.add_argument("--network", choices=NETWORKS, metavar="NAME", help="for a bare state dictionary: its network")
    p.add_argument("--trained-on", nargs="+", metavar="SET", help="for a bare state dictionary: its training data")


def _seen(p: Parser) -> None:
    meaning = "the model was trained on these very pictures: mine and validate on turned copies"
    p.add_argument("--seen", action="store_true", help=meaning)


def _data(p: Parser, count: str) -> None:
    p.add_argument("data", nargs=count, type=Path, metavar="DATA", help="folders of images and masks, or of clips")
    _option(p, "--hold-out", positive(float, or_zero=True), VALIDATION_SHARE, "each folder's share for validation")
    _option(p, "--frames-per-clip", positive(int), 32, "the fewest frames to take from each clip")


def _device_option(p: Parser) -> None:
    _option(p, "--device", _device, "cuda" if torch.cuda.is_available() else "cpu", "cpu, cuda or cuda:N")


def _run(p: Parser, *, steps: int, rate: float) -> None:
    _option(p, "--steps", positive(int), steps, "batches to train on")
    _option(p, "--minutes", positive(float), math.inf, "a limit on the run, to which its schedule is then fitted")
    _option(p, "--rate", positive(float), rate, "the peak learning rate")
    _option(p, "--seed", positive(int, or_zero=True), 0, "for the first weights and the crops")
    _option(p, "--workers", positive(int, or_zero=True), 0, "processes that cut crops, which a GPU needs")
    p.add_argument("--compile", action="store_true", help="use torch.compile, which repays its minutes in a long run")
    p.add_argument("--bfloat16", action="store_true", help="faster on a CPU that has AVX-512 BF16")


def _validation(p: Parser) -> None:
    _data(p, "+")
    _device_option(p)
    _option(p, "--pd-loss", positive(float, or_zero=True), 0.5, "points of Pd that the thresholds may give up for Fa")


def _learning(p: Parser, *, steps: int, rate: float, side: int, mild_from: float) -> None:
    _validation(p)
    _run(p, steps=steps, rate=rate)
    _option(p, "--batch", positive(int), 16, "crops in a batch")
    _option(p, "--side", positive(int), side, "a crop's side in pixels")
    _option(p, "--entropy", positive(float, or_zero=True), 0.25, "the weight of cross entropy; 0 leaves Soft-IoU alone")
    _option(p, "--mild-from", positive(float, or_zero=True), mild_from, "the share of the run with strong augmentation")
    _option(p, "--mosaic", positive(float, or_zero=True), 0.0, "the share of crops that are made of smaller ones")
    _switch(p, "--slicing", "slicing-aided augmentation")
    p.add_argument("--shares", nargs="+", type=positive(float), help="of the crops, by folder (default: √ of its size)")
    p.add_argument("--teacher", metavar="MODEL", help="a larger model to distil")
