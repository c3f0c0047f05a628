"""Building blocks of both networks."""

from torch import Tensor, nn


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, int(size == 3), bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = convolution(channels, channels)
        self.second = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return (x + self.norm(self.second(self.first(x)))).relu()


def stage(inputs: int, outputs: int, residuals: int) -> list[nn.Module]:
    """Halves the picture's sides."""
    return [convolution(inputs, outputs, stride=2), *(Residual(outputs) for _ in range(residuals))]


class Merge(nn.Module):
    """Adds a coarse level of a feature pyramid to the next finer one."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.coarse = nn.Sequential(nn.Conv2d(coarse, outputs, 1), nn.Upsample(scale_factor=2))
        self.fine = nn.Conv2d(fine, outputs, 1, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.norm(self.coarse(coarse) + self.fine(fine)).relu()
