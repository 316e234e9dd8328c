"""Kernels, each time in a new process, as a user's next command would find them."""

import os
import subprocess
import sys

import pytest

PROBE = """
import sys
import numpy as np
from radarspeech.dsp.kernels import kernel

@kernel
def scale(values, gain, out):
    for row in range(len(values)):
        for column in range(values.shape[1]):
            out[row, column] = {body}

out = np.empty((2, 2), np.complex64)
scale(np.array([[1, 2], [3, 4j]]), np.float32(0.5), out)
print(out.sum(), "numba" in sys.modules)
"""


@pytest.fixture
def run(tmp_path):
    def run(body="gain * values[row, column]"):
        (tmp_path / "probe.py").write_text(PROBE.format(body=body))
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, tmp_path / "probe.py"], env=env, text=True).split()

    return run


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Numba loads the kernels")
def test_a_kernel_is_loaded_without_numba_until_it_is_damaged_or_edited(run, tmp_path):
    assert [run(), run()] == [["(3+2j)", "True"], ["(3+2j)", "False"]]
    [stored] = (tmp_path / "cache").iterdir()
    stored.write_bytes(stored.read_bytes()[:200])
    assert run() == ["(3+2j)", "True"]
    assert run("gain + values[row, column]") == ["(8+4j)", "True"]


def test_a_loop_that_needs_the_runtime_is_left_to_numba(run):
    assert run("np.full(2, gain).sum() * values[row, column]") == ["(6+4j)", "True"]


def test_no_kernel_of_the_tracker_needs_numba_a_second_time(samples):
    script = "import sys, radarspeech as rs; rs.track_pitch(sys.argv[1]); print('numba' in sys.modules)"
    command = [sys.executable, "-c", script, samples / "test/take09.radar.wav"]
    subprocess.run(command, check=True, capture_output=True)
    assert subprocess.check_output(command, text=True).strip() == str(sys.platform != "linux")
