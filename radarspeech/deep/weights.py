"""Between networks and the plain arrays that models hold."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import torch
from torch import Tensor, nn

from radarspeech.deep.hardware import seeded
from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array

Network = TypeVar("Network", bound=nn.Module)
Weights = dict[str, Array]


def arrays_of(tensors: Mapping[str, Tensor]) -> Weights:
    """Return the tensors, such as a network's ``state_dict()``, as arrays."""
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def with_weights(build: Callable[[], Network], *, weights: Weights) -> Network:
    """Build a network on the CPU, ready to predict with `weights`."""
    with seeded(0):  # building draws random numbers, which must not disturb the caller's
        network = build()
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise RadarSpeechError("The model's weights do not fit its network; train it again.") from error
    return network.eval().requires_grad_(False)
