"""Where networks run: the device, its fastest safe precision, and the processes that ``torchrun`` starts."""

import atexit
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module

import torch
from torch import Tensor, distributed, nn


def best_device() -> torch.device:
    """Return this process's CUDA GPU if there is one, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
    return torch.device("cpu")


def suits_bfloat16(network: nn.Module, device: torch.device) -> bool:
    """Whether to train in bfloat16, which the hardware must have: emulated, it is slower than float32."""
    if device.type != "cuda":
        return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()  # PyTorch has no public test
    # Autocast runs cuDNN's LSTM in float16 whatever is asked, and small gradients would vanish in it.
    is_recurrent = any(isinstance(module, nn.RNNBase) for module in network.modules())
    return not is_recurrent and torch.cuda.is_bf16_supported(including_emulation=False)


def backend_for(device: torch.device) -> str:
    """Name the library that joins processes. NCCL is the faster, but refuses two processes on one card."""
    own_card = (
        device.type == "cuda" and int(os.environ.get("LOCAL_WORLD_SIZE", 1)) <= torch.cuda.device_count()
    )
    return "nccl" if own_card and distributed.is_nccl_available() else "gloo"


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch within the block, and give the caller's random state back afterwards."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def is_leader() -> bool:
    """Whether this is the process that writes files: the only one, or the first under ``torchrun``."""
    return "WORLD_SIZE" not in os.environ or os.environ.get("RANK", "0") == "0"


class Team:
    """The processes that train one network together. Without ``torchrun`` it is a team of one."""

    def __init__(self, device: torch.device) -> None:
        self.size = int(os.environ.get("WORLD_SIZE", 1))
        if self.size > 1 and not distributed.is_initialized():
            if device.type == "cuda":
                torch.cuda.set_device(device)
            # Imported later, as an optimizer does, this would hold on to the group. Its threads would then
            # outlive the interpreter, and now and then abort the process as it exits.
            import_module("torch.distributed.nn")
            distributed.init_process_group(backend_for(device))
            atexit.register(distributed.destroy_process_group)
        self.rank = distributed.get_rank() if self.size > 1 else 0

    def follow_leader(self, tensors: Iterable[Tensor]) -> None:
        """Overwrite each tensor with the first process's."""
        if self.size > 1:
            for tensor in tensors:
                packed = tensor.contiguous()
                distributed.broadcast(packed, src=0)
                tensor.copy_(packed)

    def add_up(self, tensors: list[Tensor]) -> None:
        """Overwrite each tensor with its sum over the processes, in one message."""
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            distributed.all_reduce(flat)
            for tensor, total in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
                tensor.copy_(total.view(tensor.shape))
