import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import radarspeech as rs

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


# As in setup.cfg, a deprecated call of ours is an error. Python's -W option cannot name a whole package.
PROGRAM = """
import runpy, warnings
for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
    warnings.filterwarnings("error", category=category, module="radarspeech")
runpy.run_module("radarspeech", run_name="__main__")
"""


def pytest_configure(config):
    if config.getoption("dist", None) == "load":
        config.option.dist = "loadfile"  # with xdist, a file's tests share their costly fixtures
    # Each of pytest's workers already fills a core, and spinning threads would starve the others.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def recordings():
    """The folder of public recordings, which is kept beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public recordings in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run the real program, which must end with the given status and never show a traceback."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def samples():
    """The folder of synthetic sample takes."""
    return ROOT / "data_samples"


@pytest.fixture(scope="session")
def sample_model(samples, tmp_path_factory):
    """The file of a model that was trained on the sample takes."""
    path = tmp_path_factory.mktemp("model") / "speaker.npz"
    rs.save_model(path, rs.train(samples / "train", jobs=1))
    return path
