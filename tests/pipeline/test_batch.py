import os
import signal
import subprocess
import sys

import pytest

import radarspeech as rs
from radarspeech.pipeline.batch import run_each

ONE_BUSY_AND_ONE_IDLE = """
import time
from radarspeech.pipeline.batch import run_each

def work(seconds):
    print("started", flush=True)
    time.sleep(seconds)

list(run_each(work, [0, 100], jobs=2))
"""


def test_workers_end_with_a_parent_that_is_killed():
    command = [sys.executable, "-c", ONE_BUSY_AND_ONE_IDLE]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as parent:
        assert all(parent.stdout.readline() for _ in range(2))
        parent.kill()
        try:
            parent.communicate(timeout=30)  # the pipe stays open while any worker lives
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise


def test_a_worker_that_dies_gives_a_message():
    with pytest.raises(rs.RadarSpeechError, match="fewer --jobs"):
        list(run_each(os._exit, [1, 1], jobs=2))
