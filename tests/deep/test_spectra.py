import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the deep extra")

import radarspeech as rs
from radarspeech.deep.spectra import MelScale, mfcc

SCALE = MelScale(16_000, 80, window=0.05, hop=0.025, floor=1e-6)


def test_white_noise_of_unit_power_gives_one_in_every_band():
    noise = rs.Audio(np.random.default_rng(0).normal(size=320_000), 16_000)
    assert np.exp(SCALE.log_mel(noise)).mean(axis=0) == pytest.approx(np.ones(80), rel=0.15)


def test_a_tone_lies_at_its_pitch_in_mels():
    tone = rs.Audio(np.sin(2 * np.pi * 1000 * np.arange(44_100) / 44_100), 44_100)
    band = SCALE.log_mel(tone)[20].argmax()
    assert (band + 1) * 2840 / 81 == pytest.approx(1000, abs=20)  # 1 kHz is 1000 mels, and 8 kHz is 2840


def test_a_flat_spectrum_has_only_the_first_cepstral_coefficient():
    assert mfcc(np.full((1, 16), 2.0), count=3)[0] == pytest.approx([8, 0, 0])


def test_griffin_lim_gives_back_the_words_pitch_and_level(samples):
    speech = rs.read_audio(samples / "test" / "take09.mic.wav")
    again = SCALE.griffin_lim(SCALE.log_mel(speech))
    assert rs.intelligibility(again, speech)[0] > 0.85
    assert again.samples.std() == pytest.approx(speech.samples.std(), rel=0.15)
    ours, theirs = (np.nanmedian(rs.praat_pitch(sound).f0) for sound in (again, speech))
    assert ours == pytest.approx(theirs, rel=0.05)
