from contextlib import suppress

import pytest


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """Threads that spin while they wait for each other are very slow on a busy machine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        with suppress(ImportError):  # each file that needs PyTorch skips itself
            import torch

            torch.set_num_threads(1)
        yield
