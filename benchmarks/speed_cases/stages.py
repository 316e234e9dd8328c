"""The public stages, each with its input in memory unless reading is its job."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import radarspeech as rs
from benchmarks.speed_cases import SIZES, peers
from benchmarks.speed_cases.peers import Call
from radarspeech.evaluation.listening import write_listening_test
from radarspeech.evaluation.report import write_report
from radarspeech.live.checks import check_take
from radarspeech.live.monitor import readings


class Stage(NamedTuple):
    name: str
    run: Call
    peers: dict[str, Call]


def stages(folder: Path) -> Iterator[Stage]:
    """Yield the stages for a folder from `write_inputs`."""
    size, (take,) = SIZES[folder.name], rs.find_takes(folder)
    capture, speech = rs.read_capture(take.radar), rs.read_audio(take.microphone)
    radar, lips, model = (
        rs.track_pitch(capture),
        rs.track_lips(take.video),
        rs.load_model(folder / "speaker.model"),
    )
    pitch, formants = rs.read_pitch(folder / "pitch.csv"), rs.read_formants(folder / "formants.csv")

    yield _stage(rs.read_capture, take.radar, peers={"bare decoding": peers.decode_sound(take.radar)})
    yield _stage(rs.read_audio, take.microphone, peers={"bare decoding": peers.decode_sound(take.microphone)})
    yield _stage(rs.write_track, folder / "written.csv", formants)
    yield _stage(rs.read_formants, folder / "formants.csv")

    yield _stage(rs.simulate, speech, rng=0)
    yield _stage(rs.demodulate, capture)
    vibration = rs.demodulate(capture).samples[1000:][: size.vmd_samples].astype(float)
    yield _stage(rs.vmd, vibration, peers=peers.other_vmds(vibration))
    yield _stage(rs.track_pitch, capture, peers={"Praat on I": peers.praat_pitch(capture)})
    yield _stage(rs.track_pitch, capture, method="paper", note=", the paper's")
    blocks = np.array_split(capture.samples, round(100 * capture.duration))
    yield Stage("`monitor`, less the device", lambda: list(readings(blocks, rate=capture.rate)), {})
    yield _stage(rs.diagnose, capture)
    yield _stage(rs.track_lips, take.video, peers={"bare decoding": peers.decode_video(take.video)})
    yield _stage(check_take, take)

    yield _stage(
        rs.praat_pitch, speech, peers={"Praat": peers.praat_pitch(rs.Capture(speech.samples, speech.rate))}
    )
    yield _stage(rs.praat_formants, speech, peers={"Praat": peers.praat_formants(speech)})
    yield _stage(rs.align_pitch, radar, pitch)
    yield _stage(rs.analyze, speech)
    yield _stage(rs.synthesize, pitch, formants, peers={"KlattGrid": peers.klatt_grid(pitch, formants)})

    x = np.random.default_rng(0).normal(size=(size.regression_rows, 4))
    y = np.sin(x) + np.roll(x, 1, axis=1)
    search = {"KernelRidge search": peers.kernel_ridge_search(x, y)}
    yield Stage("`LSSVMRegressorCV.fit`", partial(rs.LSSVMRegressorCV().fit, x, y), search)
    yield _stage(rs.fit_speaker, rs.load_examples([take], jobs=1)[0])
    yield _stage(rs.load_model, folder / "speaker.model")
    yield _stage(rs.recover, radar, lips, model, note=", from tracks")

    evaluation = rs.evaluate([take], model, jobs=1)
    yield _stage(rs.intelligibility, evaluation.scores[0].recovery.speech, speech)
    yield _stage(write_report, folder / "report.html", evaluation)
    yield _stage(write_listening_test, folder / "test.html", evaluation)


def _stage(
    function: Call,
    *arguments: object,
    peers: dict[str, Call] | None = None,
    note: str = "",
    **options: object,
) -> Stage:
    return Stage(f"`{function.__name__}`{note}", partial(function, *arguments, **options), peers or {})
