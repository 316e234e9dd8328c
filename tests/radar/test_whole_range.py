"""With no option: every voice is right, and what is no voice is unvoiced."""

import numpy as np
import pytest
from scipy import signal

import radarspeech as rs
from radarspeech.radar.simulation import CONDITIONS, MODEL_RATE, observe
from tests.radar.voices import frames_wrong, held, sentence, simulated

SECOND = np.arange(MODEL_RATE) / MODEL_RATE
RING = SECOND[: MODEL_RATE // 3]


def seen(motion, seed=0):
    """The capture of a motion of the skin, in units of loud voicing."""
    rng, duration = np.random.default_rng(seed), len(motion) / MODEL_RATE
    return observe(motion, held(np.nan), scene=CONDITIONS["jack"], rng=rng, duration=duration).capture


def vowel(f0, sizes):
    melody = f0 * (1 + 0.02 * np.sin(9 * SECOND))
    phase = 2 * np.pi * np.cumsum(melody) / MODEL_RATE
    wave = sum(size * np.sin(k * phase + k) for k, size in enumerate(sizes, 1) if k * f0 < MODEL_RATE / 2.1)
    return seen(np.pad(1.4 * wave, MODEL_RATE // 2)), melody[:: MODEL_RATE // 100]


@pytest.mark.parametrize(
    ("f0", "sizes"),
    [
        *((f0, (1, 0.3, 0.1, 0.05)) for f0 in (51.5, 54, 470, 600, 780)),
        *((f0, (0.1, 1, 0.1, 0.3)) for f0 in (105, 170, 260)),
        (230, (0.1, 1)),
        (137, (1,)),
    ],
)
def test_from_a_creak_to_a_shout_and_with_a_weak_fundamental(f0, sizes):
    capture, melody = vowel(f0, sizes)
    assert rs.track_pitch(capture).f0[55:145] == pytest.approx(melody[5:95], rel=0.029)


def test_a_weak_fundamental_is_kept_through_soft_syllables():
    voice, times = sentence(150), np.arange(3 * MODEL_RATE) / MODEL_RATE
    melody = np.interp(times, voice.times[voice.voiced], voice.f0[voice.voiced])
    phase, level = (
        2 * np.pi * np.cumsum(melody) / MODEL_RATE,
        voice.level * (0.7 + 0.3 * np.cos(2 * voice.times)),
    )
    wave = np.sin(np.outer(phase, [1, 2, 3, 4])) @ [0.2, 2, 0.2, 0.6] * np.interp(times, voice.times, level)
    assert rs.compare_pitch(rs.track_pitch(seen(wave)), voice).gross_errors < 3


def test_a_voice_just_above_the_range_is_neither_pinned_to_it_nor_halved():
    assert rs.track_pitch(vowel(480, (1, 0.3))[0], fmax=450).voiced.mean() < 0.02


def heartbeat(times):
    since = times % 0.8 - 0.4
    return 1.5 * np.sin(1.6 * times) + 0.4 * np.exp(-((since / 0.035) ** 2)) * np.sin(2 * np.pi * 28 * since)


def ruler(times):
    return 20 * np.exp(-2 * times) * np.sin(2 * np.pi * 18 * times)


def car(times):
    return 1006 * np.hypot(6, 4 * (times - 2.5))


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("radians", [heartbeat, ruler, car])
def test_motion_is_unvoiced(radians, channels):
    times = np.arange(48_000) / 8000
    noise = np.random.default_rng(0).normal(0, 1e-3, (len(times), 2)) @ [1, 1j]
    echo = 0.3 * np.exp(1j * radians(times)) + noise
    assert rs.track_pitch(rs.Capture(echo if channels == 2 else echo.real, 8000)).voiced.mean() <= 0.02


def ring(hertz, seconds):
    return np.sin(2 * np.pi * hertz * RING) * np.exp(-RING / seconds)


def cough():
    noise = np.random.default_rng(0).standard_normal(len(RING))
    return (
        3 * signal.lfilter(*signal.butter(2, [80, 350], "band", fs=MODEL_RATE), noise) * np.exp(-RING / 0.07)
    )


@pytest.mark.parametrize(
    "sound",
    [
        15 * ring(90, 0.04),
        100 * ring(140, 0.03),
        2 * ring(210, 0.05),
        8 * ring(75, 0.05) + 4 * ring(230, 0.02),
        5 * cough(),
    ],
    ids=["knock", "bang", "tap", "two modes", "cough"],
)
def test_a_sound_in_a_pause_is_silent_and_leaves_the_speech_alone(sound):
    voice = simulated(sentence(seconds=1.8)).vibration.samples / rs.RadarScene().vibration_m
    quiet, loud = (seen(np.r_[voice, 0 * RING, size * sound, 0 * RING, voice]) for size in (0, 1))
    without, track = rs.track_pitch(quiet), rs.track_pitch(loud)
    assert not track.level[205:270].any()
    assert rs.compare_pitch(track, without).frames_wrong < 2
    assert np.corrcoef(track.level, without.level)[0, 1] > 0.995


@pytest.mark.parametrize("f0", [57, 61, 63, 118, 121, 181])
def test_a_vowel_held_throughout_beside_louder_hum(f0):
    waver = f0 * (1 + 0.004 * np.sin(np.arange(301) / 3))
    assert (
        np.mean([frames_wrong(simulated(held(waver), "hum", seed=seed, rate=4000)) for seed in range(3)]) < 6
    )


def test_a_held_vowel_from_a_throat_that_keeps_quite_still_is_no_hum():
    assert (
        frames_wrong(simulated(held(173 * (1 + 0.003 * np.sin(np.arange(301) / 3))), "bench", sway_m=0)) < 2
    )


@pytest.mark.parametrize("mains", [50, 60])
def test_hum_is_unvoiced_from_the_first_live_frame(mains):
    capture = simulated(held(np.nan, 0.6), "hum", mains_hz=mains).capture
    assert not rs.PitchTracker.live(capture.rate).feed(capture.samples).voiced.any()
