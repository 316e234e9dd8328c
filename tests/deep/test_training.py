import json
import socket
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the deep extra")

import torch
from safetensors import safe_open

from radarspeech import RadarSpeechError
from radarspeech.deep.checkpoints import discard_checkpoints
from radarspeech.deep.files import TensorFormat
from radarspeech.deep.hardware import backend_for, seeded, suits_bfloat16
from radarspeech.deep.training import Schedule, fit_network

X = np.random.default_rng(0).normal(size=(41, 3)).astype(np.float32)
Y = (X @ [1.0, -2.0, 0.5] + np.random.default_rng(1).normal(0, 0.3, 41)).astype(np.float32)


class Killed(Exception):
    pass


def fit_line(*, y=Y, noise=0.0, batch_size=8, epochs=40, seed=0, **options):
    """Fit a linear map in float32. `noise` draws on both numpy's and PyTorch's generators."""
    with seeded(seed):
        line = torch.nn.Linear(3, 1, bias=False)

    def batch(numbers, rng):
        return X[numbers] + rng.normal(0, noise, 3).astype(np.float32), y[numbers]

    def loss(x, truth):
        return ((torch.nn.functional.dropout(x, noise) * line.weight).sum(dim=1) - truth).square().mean()

    schedule = Schedule(epochs, batch_size, learning_rate=0.1, weight_decay=0)
    fit_network(line, batch=batch, loss=loss, count=len(X), schedule=schedule, seed=seed, data=[y], **options)
    return line.weight.detach().numpy()[0]


def kill_halfway(share):
    if share >= 0.5:
        raise Killed


def test_the_loop_finds_the_least_squares_solution():
    assert fit_line() == pytest.approx(np.linalg.lstsq(X, Y)[0], abs=0.02)


def test_the_seed_decides_the_result_and_the_callers_generator_is_untouched():
    before = torch.get_rng_state()
    first, again, other = (fit_line(noise=0.2, epochs=3, seed=seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()
    assert (torch.get_rng_state() == before).all()


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr("radarspeech.deep.training.SECONDS_BETWEEN_SAVES", -1)
    with pytest.raises(Killed):
        fit_line(noise=0.2, epochs=3, checkpoints=tmp_path, progress=kill_halfway)
    shares = []
    resumed = fit_line(noise=0.2, epochs=3, checkpoints=tmp_path, progress=shares.append)
    assert shares[0] > 0.5
    assert shares[-1] == 1
    assert (resumed == fit_line(noise=0.2, epochs=3)).all()


def test_a_checkpoint_of_other_data_is_neither_used_nor_overwritten(tmp_path):
    fit_line(epochs=3, checkpoints=tmp_path)
    assert (fit_line(y=-Y, epochs=3, checkpoints=tmp_path) == fit_line(y=-Y, epochs=3)).all()
    assert len(list(tmp_path.iterdir())) == 2
    (tmp_path / "notes.txt").touch()
    discard_checkpoints(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_divergence_and_a_bad_schedule_are_errors():
    with pytest.raises(RadarSpeechError, match="diverged"):
        fit_line(y=Y * np.nan)
    with pytest.raises(RadarSpeechError, match="positive epochs"):
        Schedule(0)


def test_two_processes_under_torchrun_learn_what_one_does(tmp_path):
    # Batches of 2 leave one of a single item, so that a process sometimes has no share.
    script = tmp_path / "worker.py"
    script.write_text(
        "import os, runpy, numpy\n"
        f"fit_line = runpy.run_path({__file__!r})['fit_line']\n"
        "rank = os.environ['RANK']\n"
        "for attempt in 'ab':\n"
        "    numpy.save(attempt + rank, fit_line(batch_size=2, epochs=2, checkpoints='saved' + rank))\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])  # loopback
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        subprocess.run([sys.executable, *launch, f"--master-port={port}", script], cwd=tmp_path, check=True)
    alone = fit_line(batch_size=2, epochs=2)
    # The second attempt resumes from a checkpoint that only the first process has.
    for name in ("a0", "a1", "b0", "b1"):
        assert np.load(tmp_path / f"{name}.npy") == pytest.approx(alone, abs=1e-4)
    assert not (tmp_path / "saved1").exists()


@pytest.mark.parametrize(("processes", "cards", "backend"), [(2, 2, "nccl"), (2, 1, "gloo")])
def test_processes_that_share_a_card_do_without_nccl(monkeypatch, processes, cards, backend):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(processes))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cards)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: True)
    assert backend_for(torch.device("cuda")) == backend


def test_an_lstm_on_a_gpu_is_kept_out_of_autocast(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    assert suits_bfloat16(torch.nn.Linear(1, 1), torch.device("cuda"))
    assert not suits_bfloat16(torch.nn.Sequential(torch.nn.LSTM(1, 1)), torch.device("cuda"))


def test_files_are_versioned_safetensors(tmp_path):
    path, strided = tmp_path / "file", np.arange(6.0).reshape(2, 3).T
    TensorFormat("thing", 2).write(path, {"x": strided})
    with safe_open(path, "numpy") as file:
        assert json.loads(file.metadata()["radarspeech"])["version"] == 2
    assert (TensorFormat("thing", 2).read(path)["x"] == strided).all()
    with pytest.raises(RadarSpeechError, match="newer radarspeech"):
        TensorFormat("thing", 1).read(path)
    with pytest.raises(RadarSpeechError, match="is a thing file"):
        TensorFormat("other", 2).read(path)
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(RadarSpeechError, match="damaged"):
        TensorFormat("thing", 2).read(path)
