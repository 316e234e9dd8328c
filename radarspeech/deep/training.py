"""The one training loop.

Every random draw of a step follows from the seed and the step's number. So a checkpoint needs no random
state, and a run that was killed and resumed ends with the same weights as one that was left alone.
"""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from radarspeech.deep.checkpoints import Checkpoint
from radarspeech.deep.hardware import Team, best_device, seeded, suits_bfloat16
from radarspeech.errors import RadarSpeechError, require_integers, require_numbers
from radarspeech.progress import Progress
from radarspeech.signals import Array

WARM_UP = 0.06  # share of the steps
LARGEST_GRADIENT = 1.0
SECONDS_BETWEEN_SAVES = 30

Batcher = Callable[[Array, np.random.Generator], Iterable[Array | Tensor]]
"""From the numbers of some items, and a generator to augment them with, to the arguments of the loss."""


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train. The rate warms up, and then falls to zero along half a cosine.

    Attributes
    ----------
    epochs : int
        Passes over the training items.
    batch_size : int
        Items in one step, over all processes.
    learning_rate, weight_decay : float
        Of AdamW.

    Examples
    --------
    >>> from radarspeech import deep
    >>> schedule = deep.Schedule(epochs=10, learning_rate=0.002)
    >>> [round(schedule.rate_at(share), 6) for share in (0, 0.5, 1)]
    [0.0, 0.001, 0.0]
    """

    epochs: int
    batch_size: int = 16
    learning_rate: float = 2e-3
    weight_decay: float = 0.05

    def __post_init__(self) -> None:
        require_integers(epochs=self.epochs, batch_size=self.batch_size)
        require_numbers(learning_rate=self.learning_rate, weight_decay=self.weight_decay)
        if not self.weight_decay >= 0:
            raise RadarSpeechError(f"weight_decay is {self.weight_decay}; give 0 or more.")
        if min(self.epochs, self.batch_size) < 1 or not self.learning_rate > 0:
            raise RadarSpeechError(f"{self} cannot train; give positive epochs, batch size and rate.")

    def rate_at(self, share: float) -> float:
        """Return the learning rate when `share` of the steps are done."""
        return self.learning_rate * min(share / WARM_UP, 1) * (1 + math.cos(math.pi * share)) / 2


def fit_network(
    network: nn.Module,
    *,
    batch: Batcher,
    loss: Callable[..., Tensor],
    count: int,
    schedule: Schedule,
    seed: int,
    checkpoints: str | Path | None = None,
    data: Iterable[Array] = (),
    progress: Progress = lambda share: None,
) -> None:
    """Train the parameters of `network` that require a gradient, and leave it on the CPU, ready to predict.

    Parameters
    ----------
    batch, loss : callable
        A step lowers ``loss(*batch(numbers, rng))``, a mean over the items with those numbers.
    count : int
        The items are numbered from 0 to `count` - 1.
    schedule : Schedule
    seed : int
    checkpoints : str or Path, optional
        A folder in which to save the run as it goes, and from which to resume it.
    data : iterable of ndarray
        What `batch` draws on. It tells this run's checkpoint from those of runs on other data.
    progress : callable, optional
        Called with the share of the steps that are done.
    """
    device = best_device()
    team, is_mixed = Team(device), suits_bfloat16(network, device)
    parameters = [p for p in network.to(device).train().parameters() if p.requires_grad]
    optimizer, gradients = _ready_optimizer(parameters, schedule)
    done = torch.zeros((), dtype=torch.int64, device=device)
    state = {"done": done, **network.state_dict()}
    for n, parameter in enumerate(parameters):
        state |= {f"optimizer.{n}.{name}": moment for name, moment in optimizer.state[parameter].items()}
    checkpoint = None
    if checkpoints is not None and team.rank == 0:
        checkpoint = Checkpoint(checkpoints, state=state, settings=(schedule, seed, count), data=data)
        checkpoint.restore()
    team.follow_leader(state.values())

    per_epoch = math.ceil(count / schedule.batch_size)
    steps, saved_at = schedule.epochs * per_epoch, -math.inf
    for step in range(int(done), steps):
        order = np.random.default_rng([seed, step // per_epoch]).permutation(count)
        items = np.array_split(order, per_epoch)[step % per_epoch]
        own, rng = items[team.rank :: team.size], np.random.default_rng([seed, step, team.rank, 1])
        optimizer.zero_grad(set_to_none=False)
        if len(own):
            arguments = [torch.as_tensor(part, device=device) for part in batch(own, rng)]
            with (
                seeded(int(rng.integers(2**63))),
                torch.autocast(device.type, torch.bfloat16, enabled=is_mixed),
            ):
                value = loss(*arguments)
            (value * len(own) / len(items)).backward()
        team.add_up(gradients)
        if not nn.utils.clip_grad_norm_(parameters, LARGEST_GRADIENT).isfinite():
            raise RadarSpeechError(f"Training diverged at step {step}; lower the learning rate.")
        for group in optimizer.param_groups:
            group["lr"] = schedule.rate_at((step + 0.5) / steps)
        optimizer.step()
        done += 1
        if checkpoint and (step + 1 == steps or time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES):
            checkpoint.save()
            saved_at = time.monotonic()
        progress((step + 1) / steps)
    network.zero_grad()
    network.cpu().eval()


def _ready_optimizer(
    parameters: list[nn.Parameter], schedule: Schedule
) -> tuple[torch.optim.Optimizer, list[Tensor]]:
    """Return AdamW and the gradients. An idle step makes its state, for a checkpoint to be copied into."""
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=0, betas=(0.9, 0.98), fused=True)
    gradients = [torch.zeros_like(parameter) for parameter in parameters]
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.grad = gradient
    optimizer.step()
    return optimizer, gradients
