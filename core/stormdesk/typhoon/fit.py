"""The network's training loop. Needs only torch and numpy."""

import math

import torch

from stormdesk.model.basics import Array, Progress, reporting, silent
from stormdesk.typhoon.network import TrackNetwork, turn_patches, turn_vectors

EPOCHS = 40
BATCH = 32
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.1


def fit(
    patches: Array,
    corrections: Array,
    device: torch.device,
    epochs: int = EPOCHS,
    seed: int = 0,
    progress: Progress = silent,
) -> TrackNetwork:
    """Minimise the mean distance. A correction is NaN where the storm had ended."""
    torch.manual_seed(seed)
    network = TrackNetwork().to(device)
    inputs = torch.from_numpy(patches).to(device)
    targets = torch.from_numpy(corrections).float().to(device)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY)
    steps = epochs * math.ceil(len(inputs) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    for _ in reporting(range(epochs), progress):
        for rows in torch.randperm(len(inputs)).split(BATCH):
            quarters = int(torch.randint(4, ()))
            predicted = network(turn_patches(inputs[rows], quarters))
            target = turn_vectors(targets[rows], quarters)
            known = target[..., 0].isfinite()
            loss = (predicted[known] - target[known]).norm(dim=-1).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return network.cpu().eval()
