import numpy as np
import pytest

import radarspeech as rs
from radarspeech.radar.decimation import BASEBAND_RATE, decimate
from radarspeech.radar.filters import smooth, voice_band
from radarspeech.radar.hum import find_hum
from tests.radar.voices import held, simulated


def tone(hertz, rate, seconds=1):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


@pytest.mark.parametrize("rate", [1000, 2000, 8000, 22050, 44100, 12345.6])
def test_decimation_keeps_a_tone_and_its_time(rate):
    baseband = decimate(rs.Capture(tone(210, rate), rate))
    assert abs(len(baseband) - BASEBAND_RATE) <= 1
    np.testing.assert_allclose(baseband[40:1960], tone(210, BASEBAND_RATE)[40:1960], atol=2e-3)


@pytest.mark.parametrize("hertz", [1300, 2100, 15000])
def test_decimation_does_not_alias(hertz):
    assert np.abs(decimate(rs.Capture(tone(hertz, 44100), 44100))[40:-40]).max() < 1e-4


def test_body_motion_is_removed_right_up_to_the_ends():
    times = np.arange(4000) / BASEBAND_RATE
    motion, voice = np.exp(2j * np.sin(9 * times + 1)), 0.003 * np.sin(800 * times)
    assert np.abs(voice_band(motion + voice) - voice).max() < 0.0005


def test_smoothing_has_unit_gain_no_delay_and_the_width_asked_for():
    lags = np.arange(-200, 201)
    bell = smooth(lags == 0, 7.0)
    assert [bell.sum(), bell @ lags, bell @ lags**2] == pytest.approx([1, 0, 49], abs=0.01)


def test_the_vibration_does_not_fade_as_the_body_moves():
    simulation = simulated(held(140), "moving", snr_db=40, gain_imbalance_db=0, phase_imbalance_deg=0)
    one_channel = rs.Capture(simulation.capture.samples.real, simulation.capture.rate)
    both, one = (
        rs.demodulate(capture).samples.reshape(-1, 100).std(axis=1) / (simulation.gain * 5e-6)
        for capture in (simulation.capture, one_channel)
    )
    np.testing.assert_allclose(both, 1, atol=0.1)
    assert one.min() < 0.3


def test_the_waveform_is_that_of_the_skin():
    simulation = simulated(held(143), "bench")
    truth = simulation.vibration.resampled(BASEBAND_RATE).samples
    assert abs(np.corrcoef(rs.demodulate(simulation.capture).samples, truth)[0, 1]) > 0.995


@pytest.mark.parametrize("mains", [49.6, 50, 60, 60.4, 100, 137])
def test_hum_is_brought_down_by_20_db_under_speech(mains):
    clean, hummed = (simulated(hum_db=level, mains_hz=mains) for level in (-np.inf, 6))
    voice, band = (voice_band(decimate(each.capture)) / each.gain for each in (clean, hummed))
    assert np.std(band - find_hum(band).samples - voice) < 0.1 * np.std(band - voice)


def test_without_hum_nothing_is_taken_from_the_voice():
    band = voice_band(decimate(simulated(condition="bench").capture))
    assert np.std(find_hum(band).samples) < 0.02 * np.std(band)
