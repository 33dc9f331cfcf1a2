"""The ConvLSTM track network and its batched inference. Needs only torch and numpy."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import affine_grid, grid_sample, pad

from stormdesk.model.basics import Array

LEADS = 12
HIDDEN = 16
BATCH = 256
TURNS = 4


class ConvLSTM(nn.Module):
    """An LSTM whose gates are convolutions, without peepholes."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gates = nn.Conv2d(2 * channels, 4 * channels, 3, padding=1)

    def forward(self, frames: Tensor) -> Tensor:
        """(batch, time, channel, row, column) to the last hidden state."""
        state = memory = torch.zeros_like(frames[:, 0])
        for frame in frames.unbind(1):
            admit, keep, emit, new = self.gates(torch.cat([frame, state], 1)).chunk(4, 1)
            memory = keep.sigmoid() * memory + admit.sigmoid() * new.tanh()
            state = emit.sigmoid() * memory.tanh()
        return state


class TrackNetwork(nn.Module):
    """From a sequence of patches to an (east, north) correction of CLIPER at each lead.

    It sees each case turned by some angle, and its answer is turned back. So a few hundred
    cases teach it how storms follow the flow, rather than which way they usually go.
    """

    def __init__(self, vectors: int, scalars: int) -> None:
        super().__init__()
        self.vectors = vectors
        self.encode = nn.Conv2d(2 * vectors + scalars, HIDDEN, 4, stride=2, padding=1)
        self.recur = ConvLSTM(HIDDEN)
        self.pool = nn.Sequential(nn.AvgPool2d(2), nn.Flatten(), nn.Dropout(0.2))
        self.head = nn.Linear(16 * HIDDEN, 2 * LEADS)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, patches: Tensor, angles: Tensor) -> Tensor:
        cos, sin = angles.cos(), angles.sin()
        rotations = torch.stack([cos, -sin, sin, cos], -1).view(-1, 2, 2)
        with torch.autocast(patches.device.type, enabled=False):
            frames = turned(patches, rotations, self.vectors)
        encoded = self.encode(frames.flatten(0, 1)).unflatten(0, frames.shape[:2])
        corrections: Tensor = self.head(self.pool(self.recur(encoded)))
        return corrections.view(-1, LEADS, 2) @ rotations

    def loss(self, patches: Tensor, targets: Tensor) -> Tensor:
        """The mean distance. A target is NaN where the storm had ended."""
        predicted: Tensor = self(patches, 2 * math.pi * torch.rand(len(patches)).to(patches.device))
        known = targets[..., 0].isfinite()
        distances: Tensor = (predicted[known].float() - targets[known]).norm(dim=-1)
        return distances.sum() / known.sum().clamp(min=1)


def turned(patches: Tensor, rotations: Tensor, vectors: int) -> Tensor:
    """The same weather turned about the storm: the picture, and the vectors in it."""
    flat = patches.flatten(1, 2)
    grid = affine_grid(pad(rotations.mT, (0, 1)), list(flat.shape), align_corners=False)
    moved = grid_sample(flat, grid, padding_mode="border", align_corners=False).view(patches.shape)
    pairs = moved[:, :, : 2 * vectors].unflatten(2, (vectors, 2))
    pairs = torch.einsum("nij,ntkjyx->ntkiyx", rotations, pairs)
    return torch.cat([pairs.flatten(2, 3), moved[:, :, 2 * vectors :]], 2)


@torch.inference_mode()
def predict(networks: Sequence[TrackNetwork], patches: Array, device: torch.device) -> Array:
    """The mean correction over the networks, and over four turns of each case."""
    corrections = []
    for batch in torch.from_numpy(patches).split(BATCH):
        angles = (torch.arange(TURNS) + 0.5).repeat_interleave(len(batch)) * 2 * math.pi / TURNS
        inputs = batch.to(device).repeat(TURNS, 1, 1, 1, 1), angles.to(device)
        answers = torch.stack([network.to(device).eval()(*inputs) for network in networks])
        corrections.append(answers.view(-1, len(batch), LEADS, 2).mean(0).cpu().numpy())
    return np.concatenate(corrections)
