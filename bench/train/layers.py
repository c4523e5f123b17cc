"""Networks in PyTorch, how they are trained, and their export to the arrays that the core runs."""

import math
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from earcore._core import surface as core
from earcore.networks import MapShape


class Conv(nn.Module):
    """A 3 × 3 convolution that keeps its input's shape is residual. Any other kernel has no padding."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        stride: int = 1,
        kernel: int | tuple[int, int] = 3,
        last: bool = False,
        pad: bool = True,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, int(kernel == 3 and pad), bias=last)
        self.norm = None if last else nn.BatchNorm2d(outputs)
        self.residual = kernel == 3 and pad and stride == 1 and inputs == outputs

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.norm is None:
            with torch.autocast("cpu", enabled=False):
                return self.conv(x.float())
        y = self.norm(self.conv(x))
        return (x + y if self.residual else y).relu_()


def export(name: str, network: nn.Sequential) -> dict[str, np.ndarray]:
    arrays, rows = {}, []
    for index, layer in enumerate(network):
        conv = layer.conv if layer.norm is None else nn.utils.fuse_conv_bn_eval(layer.conv.eval(), layer.norm.eval())
        arrays[f"{name}.weights{index}"] = conv.weight.detach().permute(2, 3, 1, 0).contiguous().half().numpy()
        arrays[f"{name}.bias{index}"] = conv.bias.detach().numpy()
        rows.append((conv.stride[0], conv.padding[0], layer.residual, layer.norm is not None))
    return arrays | {f"{name}.layers": np.array(rows, np.int32)}


def as_batch(tensors: list[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.stack(tensors)).permute(0, 3, 1, 2)


def reliefs(maps: list[np.ndarray], shape: MapShape) -> torch.Tensor:
    return as_batch([core.relief(depth, shape.pitch_mm, shape.depth_gain) for depth in maps])


def _orthogonal(gradient: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps towards the nearest orthogonal matrix, as in the Muon optimiser."""
    x = gradient.reshape(len(gradient), -1).bfloat16()
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
    return x.float().reshape(gradient.shape)


def fit(network: nn.Module, losses: Callable[[], dict[str, torch.Tensor]], steps: int, pace: float) -> None:
    """Minimises the sum of `losses()`, which draws a batch each time. `pace` scales the learning rates."""
    network.to(memory_format=torch.channels_last).train()
    hidden = [layer.conv.weight for layer in network.modules() if isinstance(layer, Conv) and layer.norm]
    momenta = [torch.zeros_like(weight) for weight in hidden]
    adam = torch.optim.Adam(
        [p for p in network.parameters() if all(p is not weight for weight in hidden)], betas=(0.9, 0.98)
    )
    recent: list[dict[str, float]] = []
    for step in range(steps):
        rate = pace * min((step + 1) / 30, 1, 1.4 * (1 - step / steps))
        with torch.autocast("cpu", torch.bfloat16):
            parts = losses()
        network.zero_grad()
        sum(parts.values()).backward()
        adam.param_groups[0]["lr"] = 4e-3 * rate
        adam.step()
        with torch.no_grad():
            for weight, momentum in zip(hidden, momenta, strict=True):
                momentum.lerp_(weight.grad, 0.08)
                weight.mul_(1 - 1e-3 * rate).sub_(_orthogonal(weight.grad.lerp(momentum, 0.92)), alpha=0.025 * rate)
        recent.append({name: part.item() for name, part in parts.items()})
        if (step + 1) % math.ceil(steps / 20) == 0:
            means = " ".join(f"{name} {np.mean([row[name] for row in recent]):.4f}" for name in parts)
            print(f"step {step + 1}/{steps}, {time.process_time():.0f} s: {means}", flush=True)
            recent.clear()
    network.eval()
