"""USES-Net: a U-shaped network of Swin stages with embedded patch contrast. docs/models.md cites the paper."""

from collections.abc import Callable
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from irwatch_train.nets.base import ConvNorm, Network, normalised, output_layer
from irwatch_train.nets.swin import WINDOW, SwinStage

WIDTHS = (32, 64, 128, 256, 512)  # Table 1
DILATION = 3


class EPCLM(nn.Module):
    """Patch contrast as the paper computes it: two learnt convolutions, added to the features.

    They start as a patch's mean, and that less the mean of the eight patches around it.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.smooth = nn.Conv2d(width, width, 3, padding=1, groups=width, bias=False)
        self.contrast = ConvNorm(width, width, dilation=DILATION, groups=width, relu=False)
        surround = torch.tensor([[-1.0, -1, -1], [-1, 8, -1], [-1, -1, -1]]) / 8
        nn.init.constant_(self.smooth.weight, 1 / 9)
        self.contrast.get_parameter("0.weight").data.copy_(surround)

    def forward(self, z: Tensor) -> Tensor:
        smooth = self.smooth(z)
        if smooth.dtype != torch.bfloat16:
            return F.relu(z + self.contrast(smooth))
        # On a CPU, PyTorch 2.13 gives a dilated depthwise convolution's weights a wrong gradient in bfloat16.
        with torch.autocast(z.device.type, enabled=False):
            return F.relu(z + self.contrast(smooth.float()).to(smooth.dtype))


def patch_contrast(z: Tensor) -> Tensor:
    """Equations 7 and 8, which EPCLM's convolutions approximate. Outside the map, z is zero."""
    height, width = (int(size) for size in z.shape[2:])
    padded = F.pad(z, [DILATION] * 4)

    def difference(dy: int, dx: int) -> Tensor:
        top, left = DILATION * (1 + dy), DILATION * (1 + dx)
        return z - padded[:, :, top : top + height, left : left + width]

    directions = ((-1, -1), (-1, 0), (-1, 1), (0, 1))
    return reduce(torch.minimum, (difference(dy, dx) * difference(-dy, -dx) for dy, dx in directions))


class ExactEPCLM(nn.Module):
    """EPCLM with the equations themselves in place of the dilated convolution."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(width)

    def forward(self, z: Tensor) -> Tensor:
        return F.relu(z + self.norm(patch_contrast(F.avg_pool2d(z, 3, 1, 1))))


class AFM(nn.Module):
    """Equation 9. The pointwise convolution commutes with upsampling, so it runs first, on a quarter of the pixels."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = ConvNorm(width, width, 1, relu=False)
        self.reduce = ConvNorm(2 * width, width, 1, relu=False)

    def forward(self, low: Tensor, high: Tensor) -> Tensor:
        return low + self.gate(low).sigmoid() * F.interpolate(self.reduce(high), scale_factor=2.0, mode="bilinear")


def _convolutional_stage(ins: int, outs: int) -> nn.Module:
    return nn.Sequential(ConvNorm(ins, outs, stride=2), ConvNorm(outs, outs))


class USESNet(Network):
    """`swin` and `contrast` are the switches of the paper's Tables 6 to 8."""

    multiple = 16 * WINDOW
    tile = 256

    def __init__(self, *, swin: bool = True, contrast: Callable[[int], nn.Module] = EPCLM) -> None:
        super().__init__()
        first, second = WIDTHS[:2]
        deep = (SwinStage(width) if swin else _convolutional_stage(width, 2 * width) for width in WIDTHS[1:-1])
        self.encode = nn.ModuleList([_convolutional_stage(1, first), _convolutional_stage(first, second), *deep])
        self.contrast = nn.ModuleList(contrast(width) for width in WIDTHS)
        self.fuse = nn.ModuleList(AFM(width) for width in WIDTHS[:-1])
        self.decode = nn.Sequential(ConvNorm(first, first), ConvNorm(first, first), output_layer(first, self.stride**2))

    def coarse(self, image: Tensor) -> Tensor:
        z, contrasts = normalised(image), []
        for stage, contrast in zip(self.encode, self.contrast, strict=True):
            z = stage(z)
            contrasts.append(contrast(z))
        fused = contrasts[-1]
        for low, fuse in reversed(list(zip(contrasts, self.fuse, strict=False))):
            fused = fuse(low, fused)
        return self.decode(fused)
