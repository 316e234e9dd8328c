"""Voices whose every period and amplitude is known, read by us and by Praat."""

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

import radarspeech as rs
from radarspeech.io.praat_files import write_point_process
from tests.radar.voices import held, sentence, simulated

MEASURES = ("jitter", "jitter_rap", "jitter_ppq5", "shimmer", "shimmer_db")


def pulses(f0, jitter, shimmer, *, seconds=1.5, rate=16_000):
    """Damped rings with this local jitter and shimmer in percent, and the times at which they start."""
    scatter = np.random.default_rng(f0).standard_normal((2, round(seconds * f0)))
    scatter /= 100 * np.abs(np.diff(scatter)).mean(axis=1, keepdims=True)
    starts, sizes = 0.3 + np.cumsum(1 + jitter * scatter[0]) / f0, 1 + shimmer * scatter[1]
    times = np.arange(round((seconds + 0.6) * rate)) / rate
    cycles = np.clip((times[:, None] - starts) * f0, 0, 4).astype(np.float32)
    return rs.Audio(cycles * np.exp(-6 * cycles) * np.sin(10 * cycles) @ sizes, rate), starts


@pytest.mark.parametrize(("f0", "jitter", "shimmer"), [(85, 0.3, 2), (140, 2.5, 10), (260, 1, 5)])
def test_known_jitter_and_shimmer_are_read_as_praat_reads_them(f0, jitter, shimmer):
    sound, starts = pulses(f0, jitter, shimmer)
    ours, praats = rs.voice_quality(sound), rs.praat_voice_quality(sound)
    assert (ours.jitter, ours.shimmer) == pytest.approx((jitter, shimmer), rel=0.12)
    for name in MEASURES:
        assert getattr(ours, name) == pytest.approx(getattr(praats, name), rel=0.06), name
    assert ours.hnr == pytest.approx(praats.hnr, abs=1)
    inside = ours.marks[(ours.marks > starts[0]) & (ours.marks < starts[-1])]
    cycles = np.searchsorted(starts, inside) - 1
    assert (np.diff(cycles) == 1).all()
    assert len(cycles) >= len(starts) - 3
    assert np.std(inside - starts[cycles]) < 0.01 / f0


def test_praat_gets_our_figures_from_our_marks(tmp_path):
    vibration = rs.demodulate(simulated(sentence()).capture)
    ours = rs.voice_quality(vibration)
    write_point_process(tmp_path / "a.PointProcess", ours)
    points = parselmouth.read(str(tmp_path / "a.PointProcess"))
    both = [
        points,
        parselmouth.Sound(vibration.resampled(16_000).samples.astype(float), 16_000, -0.5 / 16_000),
    ]
    limits = (0, 0, 0.0001, 0.02, 1.3)
    praats = [100 * call(points, f"Get jitter ({kind})", *limits) for kind in ("local", "rap", "ppq5")]
    praats += [
        scale * call(both, f"Get shimmer ({kind})", *limits, 1.6)
        for scale, kind in ((100, "local"), (1, "local_dB"))
    ]
    assert [getattr(ours, name) for name in MEASURES] == pytest.approx(praats, rel=0.01)


@pytest.mark.parametrize("decibels", [10, 30])
def test_hnr_is_the_ratio_of_a_periodic_signal_to_its_noise(decibels):
    clean = pulses(125, 0, 0)[0].cut(0.4, 1.7)
    noise = rs.Audio(np.random.default_rng(0).standard_normal(2600), 2000).resampled(16_000).samples
    noisy = rs.Audio(
        clean.samples + noise / noise.std() * clean.samples.std() / 10 ** (decibels / 20), 16_000
    )
    assert rs.voice_quality(noisy, pitch=held(125, 1.3)).hnr == pytest.approx(decibels, abs=1)


def test_through_a_simulated_radar_at_30_db():
    scene = rs.RadarScene(rate=8000, snr_db=30)
    capture = rs.simulate(pulses(120, 1, 5)[0], kind="displacement", scene=scene, rng=0).capture
    quality = rs.voice_quality(capture)
    assert (quality.jitter, quality.shimmer) == pytest.approx((1, 5), rel=0.2)


def test_a_vowel_with_no_pause_is_warned_of():
    with pytest.warns(rs.RadarSpeechWarning, match="no pause"):
        rs.voice_quality(simulated(held(133, seconds=1)).capture)


@pytest.mark.filterwarnings("error")
def test_no_voice_gives_no_marks_and_no_figures():
    empty = rs.voice_quality(simulated(held(np.nan)).capture)
    for quality in (empty, rs.praat_voice_quality(rs.Audio(np.zeros(8000), 8000))):
        assert len(quality.marks) == 0
        assert np.isnan([quality.jitter, quality.shimmer, quality.hnr]).all()
