"""The ConvLSTM track network and its batched inference. Needs only torch and numpy."""

import numpy as np
import torch
from torch import Tensor, nn

from stormdesk.model.basics import Array

LEADS = 12
CHANNELS = 7  # 10 m wind, 500 hPa geostrophic wind, the storm's own motion, 500 hPa height
HIDDEN = 16
BATCH = 256


class ConvLSTM(nn.Module):
    """An LSTM whose gates are convolutions (Shi and others, 2015), without peepholes."""

    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        self.gates = nn.Conv2d(channels + hidden, 4 * hidden, 3, padding=1)

    def forward(self, frames: Tensor) -> Tensor:
        """(batch, time, channel, row, column) to the last hidden state."""
        state = memory = frames.new_zeros(len(frames), self.hidden, *frames.shape[-2:])
        for frame in frames.unbind(1):
            admit, keep, emit, new = self.gates(torch.cat([frame, state], 1)).chunk(4, 1)
            memory = keep.sigmoid() * memory + admit.sigmoid() * new.tanh()
            state = emit.sigmoid() * memory.tanh()
        return state


class TrackNetwork(nn.Module):
    """From a sequence of patches to an (east, north) correction of CLIPER at each lead."""

    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Conv2d(CHANNELS, HIDDEN, 4, stride=2, padding=1)
        self.recur = ConvLSTM(HIDDEN, HIDDEN)
        self.pool = nn.AdaptiveAvgPool2d(4)
        self.head = nn.Sequential(nn.Flatten(), nn.Dropout(0.2), nn.Linear(16 * HIDDEN, 2 * LEADS))

    def forward(self, patches: Tensor) -> Tensor:
        frames = self.encode(patches.flatten(0, 1)).unflatten(0, patches.shape[:2])
        correction: Tensor = self.head(self.pool(self.recur(frames)))
        return correction.view(-1, LEADS, 2)


def turn_vectors(vectors: Tensor, quarters: int) -> Tensor:
    """(east, north) on the last axis, turned anticlockwise."""
    for _ in range(quarters % 4):
        vectors = torch.stack([-vectors[..., 1], vectors[..., 0]], -1)
    return vectors


def turn_patches(patches: Tensor, quarters: int) -> Tensor:
    """The same weather turned anticlockwise: the picture, and the vectors in it."""
    turned = patches.rot90(quarters, (-1, -2)).movedim(2, -1)
    vectors = turn_vectors(turned[..., :-1].unflatten(-1, (-1, 2)), quarters).flatten(-2)
    return torch.cat([vectors, turned[..., -1:]], -1).movedim(-1, 2)


@torch.inference_mode()
def predict(network: TrackNetwork, patches: Array, device: torch.device) -> Array:
    """The mean correction over the four quarter turns of each case."""
    network.to(device).eval()
    corrections = []
    for batch in torch.from_numpy(patches).split(BATCH):
        batch = batch.to(device)
        turns = [turn_vectors(network(turn_patches(batch, q)), -q) for q in range(4)]
        corrections.append(torch.stack(turns).mean(0).cpu().numpy())
    return np.concatenate(corrections)
