"""Each part of a network against a statement of it that shares no code with it."""

import importlib.util
from itertools import product

import pytest
import torch
from conftest import randomised, scenes
from torch.nn import functional as F
from torch.testing import assert_close
from torchvision.models.swin_transformer import SwinTransformerBlock
from torchvision.ops import SqueezeExcitation, deform_conv2d

from irwatch_train.export import gmac
from irwatch_train.loss import detection_loss, soft_iou
from irwatch_train.model import load
from irwatch_train.nets import NETWORKS
from irwatch_train.nets.deformable import Sampler
from irwatch_train.nets.fcnet import CDCFM, SE
from irwatch_train.nets.lookout import Residual
from irwatch_train.nets.swin import SwinBlock, SwinStage
from irwatch_train.nets.usesnet import AFM, EPCLM, patch_contrast

OMEGA = [(-3, -3), (-3, 0), (-3, 3), (0, 3)]


def unfolded(layer, x, **options):
    conv, norm = layer
    return norm(F.conv2d(x, conv.weight, padding="same", **options))


def test_patch_contrast_is_equations_7_and_8():
    z = torch.randn(1, 2, 10, 11)
    got = patch_contrast(z)[0]
    for c, i, j in product(range(2), range(3, 7), range(3, 8)):
        Z = z[0, c]
        assert got[c, i, j] == min((Z[i, j] - Z[i - x, j - y]) * (Z[i, j] - Z[i + x, j + y]) for x, y in OMEGA)


def test_epclm_starts_as_the_mean_of_equation_7s_differences_between_patches():
    z = torch.rand(1, 1, 13, 13) + 1

    def patch(i, j):
        return z[0, 0, i - 1 : i + 2, j - 1 : j + 2].mean()

    got = EPCLM(1).eval()(z)[0, 0]
    for i, j in product(range(4, 9), repeat=2):
        differences = [patch(i, j) - patch(i + s * x, j + s * y) for x, y in OMEGA for s in (-1, 1)]
        assert_close(got[i, j], z[0, 0, i, j] + sum(differences) / 8)


def test_epclm_learns_the_same_in_bfloat16():
    epclm, z, gradients = EPCLM(64).eval(), torch.randn(4, 64, 64, 64).to(memory_format=torch.channels_last), []
    for precision in (torch.float32, torch.bfloat16):
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16):
            loss = epclm(z.to(precision)).float().square().sum()
        gradients.append(torch.autograd.grad(loss, epclm.contrast[0].weight)[0])
    assert (gradients[1] - gradients[0]).norm() < 0.05 * gradients[0].norm()


def test_afm_is_equation_9():
    afm, low, high = randomised(AFM(4)), torch.randn(2, 4, 8, 6), torch.randn(2, 8, 4, 3)
    up = F.interpolate(high, (8, 6), mode="bilinear")
    assert_close(afm(low, high), low + torch.sigmoid(unfolded(afm.gate, low)) * unfolded(afm.reduce, up))


@pytest.mark.parametrize("shift", [0, 4])
def test_swin_block_is_torchvisions(shift):
    ours = randomised(SwinBlock(64, shift))
    theirs = SwinTransformerBlock(64, 2, [8, 8], [shift, shift], mlp_ratio=2).eval()
    theirs.attn.relative_position_bias_table.data = ours.position.T
    theirs.attn.qkv, theirs.attn.proj = ours.qkv, ours.proj
    theirs.norm1, theirs.norm2, theirs.mlp[0], theirs.mlp[3] = ours.norm1, ours.norm2, ours.mlp[0], ours.mlp[2]
    x = torch.randn(2, 16, 24, 64)
    assert_close(ours(x), theirs(x), atol=1e-4, rtol=1e-4)


def test_patch_merging_joins_each_two_by_two_block():
    stage, x = randomised(SwinStage(32)), torch.randn(1, 32, 8, 16)
    s = stage.blocks(x.permute(0, 2, 3, 1))
    joined = torch.cat([s[:, dy::2, dx::2] for dy in (0, 1) for dx in (0, 1)], -1)
    assert_close(stage(x), stage.merge(joined).permute(0, 3, 1, 2))


def test_sampler_is_torchvisions_modulated_deformable_convolution():
    value, taps = torch.randn(2, 8, 7, 9), 2 * torch.randn(2, 4, 3, 9, 7, 9)
    dx, dy, logits = taps.unbind(2)
    offsets, weights = torch.stack((dy, dx), 3).flatten(1, 3), logits.softmax(2).flatten(1, 2)
    want = deform_conv2d(value, offsets, torch.ones(8, 1, 3, 3), padding=1, mask=weights)
    assert_close(Sampler()(value, taps.flatten(1, 3)), want)


def test_cdcfm_is_three_dilated_convolutions_plus_two_plain():
    block, x = randomised(CDCFM(3, 4, dilated=True)), torch.randn(1, 3, 12, 12)
    dilated = plain = x
    for layer, rate in zip(block.dilated, (1, 2, 3), strict=True):
        dilated = unfolded(layer, dilated, dilation=rate).relu()
    for layer in block.plain:
        plain = unfolded(layer, plain).relu()
    assert_close(block(x), dilated + plain)


def test_se_is_torchvisions():
    ours, theirs, x = randomised(SE(16)), SqueezeExcitation(16, 2), torch.randn(2, 16, 5, 6)
    theirs.fc1, theirs.fc2 = ours.excite[0], ours.excite[2]
    assert_close(ours(x), theirs(x))


def test_a_folded_residual_keeps_its_shortcut():
    block, x = randomised(Residual(5)), torch.randn(2, 5, 6, 7)
    assert_close(block(x), (x + unfolded(block.body, x)).relu())


def test_soft_iou_is_equation_10():
    p, m = torch.rand(1, 1, 300, 300), torch.rand(1, 1, 300, 300).round()
    want = (p * m).sum() / (p + m - p * m).sum()
    assert_close(soft_iou(p, m, torch.ones_like(p), (0, 1, 2, 3)), want, atol=1e-4, rtol=0)


def test_a_pixel_without_weight_teaches_nothing():
    logits = torch.randn(1, 1, 8, 8, requires_grad=True)
    mask, weight = torch.rand(2, 1, 1, 8, 8).round()
    detection_loss(logits, mask, weight, 0.25).backward()
    assert torch.equal(logits.grad.sign(), weight * (1 - 2 * mask))


@pytest.mark.parametrize("name", NETWORKS)
def test_every_weight_of_every_network_learns(name):
    net = NETWORKS[name]()
    side = max(32, net.multiple)
    logits = net(255 * torch.rand(1, len(net.planes), side, side))
    assert logits.shape == (1, 1, side, side)
    logits.sum().backward()
    assert all(p.grad is not None for p in net.parameters())


# Table 5 of the paper.
@pytest.mark.parametrize(("name", "millions", "giga"), [("fcnet", 4.98, 73.72), ("unet-2", 1.86, 28.68)])
def test_fcnet_and_its_base_are_the_size_that_the_paper_gives(name, millions, giga):
    net = NETWORKS[name]()
    assert sum(p.numel() for p in net.parameters()) / 1e6 == pytest.approx(millions, rel=0.03)
    assert gmac(net) == pytest.approx(giga, rel=0.08)


@pytest.mark.parametrize("name", ["lookout-s", "lookout-m", "usesnet", "fcnet"])
def test_a_prototypes_checkpoint_gives_the_prototypes_logits(shared, name):
    spec = importlib.util.spec_from_file_location("prototype", shared / "reference" / "nets.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    path = shared / "reference" / "checkpoints" / f"{name}.pt"
    ours, theirs = load(path).net, module.NETS[name]().eval()
    theirs.load_state_dict(torch.load(path, map_location="cpu"))
    side = max(32, ours.multiple)
    image = scenes([0], side, 2 * side).float()
    with torch.no_grad():
        assert_close(ours(image), theirs(image), atol=1e-3, rtol=0)
