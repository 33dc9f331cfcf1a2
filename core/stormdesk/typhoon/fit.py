"""The training loop of both networks. Needs only torch and numpy."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from stormdesk.model.basics import Array, Progress, silent

WARM_UP = 0.15
PATIENCE = 3


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch: int
    learning_rate: float
    weight_decay: float = 0.0
    seed: int = 0

    def rate_at(self, fraction: float) -> float:
        """It rises for a while, then falls along a cosine."""
        rise = min(1, 0.05 + fraction / WARM_UP)
        return self.learning_rate * rise * (1 + math.cos(math.pi * fraction)) / 2


def fit(
    network: nn.Module,
    loss_of: Callable[[Array], Tensor],
    rows: Array,
    plan: Plan,
    device: torch.device,
    *,
    held_out: Array | None = None,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> None:
    """Minimise the loss over batches of the rows.

    With `held_out` rows, it stops once they no longer gain, and keeps their best weights.
    With a checkpoint, a fit that was interrupted goes on from its last whole epoch.
    """
    network.to(device)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=plan.weight_decay)
    on_gpu = device.type == "cuda"
    scaler = torch.amp.GradScaler(device.type, enabled=on_gpu)
    state = _restore(checkpoint, network, optimiser)
    batches = math.ceil(len(rows) / plan.batch)
    for epoch in range(int(state.get("epochs", 0)), plan.epochs):
        if epoch - state.get("best_epoch", epoch) > PATIENCE:
            break
        torch.manual_seed(plan.seed * 100_003 + epoch)  # so that resuming changes nothing
        network.train()
        shuffled = rows[torch.randperm(len(rows)).numpy()]
        for step, batch in enumerate(np.array_split(shuffled, batches), start=epoch * batches):
            progress(step, plan.epochs * batches)
            optimiser.param_groups[0]["lr"] = plan.rate_at(step / (plan.epochs * batches))
            with torch.autocast(device.type, enabled=on_gpu):
                loss = loss_of(batch)
            optimiser.zero_grad()
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
        network.eval()
        if held_out is not None:
            with torch.no_grad():
                parts = np.array_split(held_out, math.ceil(len(held_out) / plan.batch))
                score = np.mean([float(loss_of(part)) for part in parts])
            if score < state.get("best_score", np.inf):
                state |= {"best_score": score, "best_epoch": epoch, **weights_of(network, "best.")}
        state["epochs"] = epoch + 1
        _save(checkpoint, state, network, optimiser)
    if "best_epoch" in state:
        load_weights(network, state, "best.")
    network.cpu().eval()


def weights_of(network: nn.Module, prefix: str = "") -> dict[str, Array]:
    return {prefix + name: t.cpu().numpy().copy() for name, t in network.state_dict().items()}


def load_weights(network: nn.Module, weights: Any, prefix: str = "") -> None:
    network.load_state_dict({n: torch.tensor(weights[prefix + n]) for n in network.state_dict()})


def _save(
    path: Path | None, state: dict[str, Any], network: nn.Module, optimiser: torch.optim.Optimizer
) -> None:
    if path:
        moments = {
            f"moment.{index}.{name}": tensor.cpu().numpy()
            for index, tensors in optimiser.state_dict()["state"].items()
            for name, tensor in tensors.items()
        }
        scratch = path.with_suffix(".part.npz")
        np.savez(scratch, allow_pickle=False, **(state | weights_of(network, "now.") | moments))
        scratch.replace(path)


def _restore(
    path: Path | None, network: nn.Module, optimiser: torch.optim.Optimizer
) -> dict[str, Any]:
    if not (path and path.exists()):
        return {}
    with np.load(path) as saved:
        state = dict(saved)
    load_weights(network, state, "now.")
    moments: dict[int, dict[str, Tensor]] = {}
    for key in state:
        if key.startswith("moment."):
            _, index, name = key.split(".")
            moments.setdefault(int(index), {})[name] = torch.tensor(state[key])
    optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
    return state
