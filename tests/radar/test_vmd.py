import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vmdpy import VMD

import radarspeech as rs


def tones(length=600):
    n = np.arange(length)
    noise = np.random.default_rng(0).standard_normal(length)
    return 0.3 + np.cos(0.4 * n) + 0.6 * np.cos(1.3 * n + 1) + 0.05 * noise


@pytest.mark.parametrize(
    ("tau", "dc", "start"),
    [(0, False, "uniform"), (0, True, "uniform"), (0, False, "zero"), (0.3, True, "uniform")],
)
def test_the_modes_are_those_of_vmdpy(tau, dc, start):
    modes, _, centres = VMD(tones(), 1500, tau, 3, dc, int(start == "uniform"), 1e-9)
    ours = rs.vmd(tones(), n_modes=3, alpha=1500, tau=tau, dc=dc, start=start)
    assert np.linalg.norm(ours.modes - modes[np.argsort(centres[-1])]) < 3e-3 * np.linalg.norm(tones())
    np.testing.assert_allclose(ours.centres, np.sort(centres[-1]), atol=1e-4)


def test_the_vmdpy_engine_takes_a_tiny_signal_of_odd_length():
    signal = tones(601) * 1e-7
    ours, theirs = (rs.vmd(signal, n_modes=3, engine=engine).modes for engine in ("numba", "vmdpy"))
    assert ours.shape == theirs.shape
    assert np.linalg.norm((ours - theirs)[:, :500]) < 0.003 * np.linalg.norm(signal)


def test_audio_has_its_centres_in_hertz():
    result = rs.vmd(rs.Audio(tones() - 0.3, 2000), n_modes=2, start=[450, 100])
    assert result.centres == pytest.approx(np.array([0.4, 1.3]) * 2000 / (2 * np.pi), abs=1)


@given(st.integers(4, 300), st.integers(1, 4), st.integers(-200, 200))
def test_length_is_kept_and_scale_makes_no_difference(length, n_modes, exponent):
    plain, scaled = (rs.vmd(tones(length) * scale, n_modes=n_modes) for scale in (1, 2.0**exponent))
    assert plain.modes.shape == (n_modes, length)
    assert (np.diff(plain.centres) >= 0).all()
    np.testing.assert_allclose(scaled.modes / 2.0**exponent, plain.modes, atol=1e-9)


def test_memory_is_in_proportion_to_the_signal():
    signal = tones(500_000)
    rs.vmd(signal[:99])
    tracemalloc.start()
    rs.vmd(signal, max_iterations=30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * signal.nbytes


@pytest.mark.parametrize(
    ("signal", "options", "message"),
    [
        (np.ones((50, 2)), {}, "1-D"),
        (tones() * 1j, {}, "demodulate"),
        (np.r_[tones(), np.nan], {}, "NaN"),
        (np.ones(50), {}, "constant"),
        (tones(), {"n_modes": 0}, "whole number"),
        (tones(), {"alpha": -1}, "alpha=-1"),
        (tones(), {"start": [0.1, 0.2]}, "4 frequencies"),
        (tones(), {"engine": "matlab"}, "'numba' or 'vmdpy'"),
        (tones(), {"engine": "vmdpy", "start": [0, 0.1, 0.2, 0.3]}, "no start frequencies"),
        (tones(400_000), {"engine": "vmdpy"}, "GB"),
    ],
)
def test_bad_input_is_named(signal, options, message):
    with pytest.raises(rs.RadarSpeechError, match=message):
        rs.vmd(signal, **options)
