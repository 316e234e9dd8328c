import csv
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import radarspeech as rs
from radarspeech.signals.formants import FRICATION_HZ
from radarspeech.vocoder.synthesizer import Synthesizer

SCHWA = [500, 1500, 2500, 3500, 4500]
SECOND = [0, 1]


def test_praat_hears_the_vowels_of_peterson_and_barney(recordings):
    with (recordings / "vowels/peterson_barney.csv").open() as file:
        adults = [row for row in csv.DictReader(file) if row["type"] != "c"][::7]
    errors = []
    for row in adults:
        f0, *asked = (float(row[name]) for name in ("f0", "f1", "f2", "f3"))
        upper = [hz for hz in asked[2] + 900 + 1000 * np.arange(4) if hz < 7600]
        vowel = rs.synthesize(rs.PitchTrack([0, 0.2], f0), rs.FormantTrack([0, 0.2], [*asked, *upper]))
        heard = rs.praat_formants(vowel, n_formants=3, ceiling=5000 if row["type"] == "m" else 5500)
        errors.append(np.r_[rs.praat_pitch(vowel).f0[10], heard.frequencies[10]] / [f0, *asked] - 1)
    assert np.all(np.median(np.abs(errors), axis=0) < [0.001, 0.03, 0.015, 0.015])
    assert np.all(np.percentile(np.abs(errors), 90, axis=0) < [0.002, 0.1, 0.04, 0.04])


def test_a_high_voice_has_nothing_between_its_harmonics():
    speech = rs.synthesize(rs.PitchTrack(SECOND, 437), rs.FormantTrack(SECOND, [*SCHWA, 5800, 7000]))
    hz, power = signal.periodogram(speech.samples[4000:], speech.rate, "blackmanharris")
    between = np.abs((hz + 218.5) % 437 - 218.5) > 20
    assert 10 * np.log10(power[between].max() / power.max()) < -80


@given(st.floats(250, 900), st.floats(1000, 2400), st.sampled_from(["voice", "aspiration"]))
def test_a_source_has_the_level_asked_for_wherever_the_formants_are(f1, f2, source):
    formants = rs.FormantTrack(
        SECOND, [f1, f2, 2900, 3700], [120, 140, 180, 200], **{"voice": 0, source: 0.05}
    )
    assert rs.synthesize(rs.PitchTrack(SECOND, 90), formants).samples.std() == pytest.approx(0.05, rel=0.12)


@pytest.mark.parametrize("band", range(len(FRICATION_HZ)))
def test_frication_sounds_at_its_resonator(band):
    formants = rs.FormantTrack(SECOND, SCHWA, voice=0, frication=0.05 * np.eye(len(FRICATION_HZ))[band])
    hiss = rs.synthesize(rs.PitchTrack(SECOND, np.nan), formants)
    hz, power = signal.welch(hiss.samples, hiss.rate, nperseg=128)
    assert hz[power.argmax()] == pytest.approx(FRICATION_HZ[band], rel=0.12)
    assert hiss.samples.std() == pytest.approx(0.05, rel=0.05)


@given(st.integers(0, 99))
def test_leaping_controls_make_no_click_or_thump(seed):
    rng, times = np.random.default_rng(seed), np.arange(101) / 100

    def leaping(typical):
        return np.multiply(typical, rng.uniform(0.75, 1.25, (len(times), len(typical))))

    formants = rs.FormantTrack(
        times,
        leaping(SCHWA),
        leaping([100] * 5),
        0.02,
        glottis=leaping([80, 150]),
        nasal=leaping([270, 150] * 2),
    )
    speech = rs.synthesize(rs.PitchTrack(times, 120), formants)
    hz, power = signal.welch(speech.samples, speech.rate)
    assert np.abs(speech.samples).max() < 9 * 0.02
    assert power[hz > 7000].max() < 1e-3 * power.max()


def test_no_source_is_silence_and_too_much_is_turned_down():
    assert not rs.synthesize(rs.PitchTrack(SECOND, np.nan), rs.FormantTrack(SECOND, SCHWA)).samples.any()
    loud = rs.synthesize(rs.PitchTrack(SECOND, 100), rs.FormantTrack(SECOND, SCHWA, voice=30))
    assert 0.9 < np.abs(loud.samples).max() <= 1


@pytest.mark.parametrize(
    ("f0", "frequencies", "end", "message"),
    [
        (100, [9000], 1, "below 8000"),
        (0.12, SCHWA, 1, "F0 reaches 0.12"),
        (100, SCHWA, 3e6, "duration up to"),
    ],
)
def test_impossible_controls_are_refused(f0, frequencies, end, message):
    with pytest.raises(rs.RadarSpeechError, match=message):
        rs.synthesize(rs.PitchTrack([0, end], f0), rs.FormantTrack([0, end], frequencies))


@given(st.lists(st.integers(1, 99), max_size=6, unique=True), st.sampled_from([100, 73]))
def test_the_sound_does_not_depend_on_where_the_tracks_are_cut(cuts, frame_rate):
    rng, times = np.random.default_rng(0), np.arange(100) / frame_rate
    pitch = rs.PitchTrack(times, np.where(np.sin(20 * times) > -0.3, 120 + 30 * times, np.nan))
    formants = rs.FormantTrack(
        times,
        rng.uniform([300, 900], [800, 2000], (100, 2)),
        voice=0.03,
        aspiration=0.01,
        frication=0.01 * (times[:, None] > 0.5),
    )
    synthesizer, edges = Synthesizer(), [0, *sorted(cuts), 100]
    blocks = [
        synthesizer.feed(pitch.frames(slice(a, b)), formants.at(times[a:b]), until=1.5 if b == 100 else None)
        for a, b in pairwise(edges)
    ]
    np.testing.assert_allclose(
        np.concatenate(blocks), rs.synthesize(pitch, formants, duration=1.5).samples, atol=1e-6
    )
