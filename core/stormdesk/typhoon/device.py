"""Where the network runs."""

import torch

from stormdesk.model.errors import InputError


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA when there is a GPU, and the CPU otherwise."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    usable = ["cuda", *gpus, "cpu"] if torch.cuda.is_available() else ["cpu"]
    name = name.lower()
    if name != "auto" and name not in usable:
        raise InputError(f"no device is called {name!r} here; choose auto, {', '.join(usable)}")
    return torch.device(usable[0] if name == "auto" else name)


def describe(device: torch.device) -> str:
    return f"CUDA ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "CPU"
