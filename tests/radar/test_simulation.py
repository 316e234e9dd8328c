import numpy as np
import pytest
from scipy import signal

import radarspeech as rs
from tests.radar.voices import held, microphone, sentence, simulated

IDEAL = {"condition": "bench", "snr_db": np.inf, "clutter": 0, "rate": 4000}


@pytest.mark.parametrize("carrier", [24e9, 60e9])
def test_the_phase_turns_once_in_half_a_wavelength(carrier):
    simulation = simulated(carrier_hz=carrier, sway_m=3e-3, **IDEAL)
    turns = np.unwrap(np.angle(simulation.capture.samples)) / (2 * np.pi)
    assert np.ptp(turns * 299_792_458 / carrier / 2 - simulation.displacement.samples) < 1e-7


def test_the_vibration_has_the_size_asked_for():
    simulation = simulated(held(150), vibration_m=2e-6)
    assert simulation.vibration.samples.std() == pytest.approx(2e-6, rel=0.02)
    assert np.median(simulation.pitch.level) == pytest.approx(2e-6, rel=0.02)


@pytest.mark.parametrize("rate", [4000, 44100])
def test_hum_and_noise_have_the_levels_asked_for(rate):
    simulation = simulated(held(np.nan, 8), sway_m=0, hum_db=3, snr_db=12, rate=rate)
    vibration = simulation.gain * 5e-6
    hertz, density = signal.welch(
        simulation.capture.samples / vibration, rate, nperseg=rate, return_onesided=False
    )
    assert 10 * np.log10(density[abs(abs(hertz) - 50) < 4].sum()) == pytest.approx(3, abs=0.3)
    assert 10 * np.log10(density[abs(hertz) > 700].mean() * 2000) == pytest.approx(-12, abs=0.3)


def test_ac_coupling_removes_what_stands_still():
    for corner, stays in ((0, True), (10, False)):
        samples = simulated(coupling_hz=corner, sway_m=0).capture.samples
        assert (abs(samples.mean()) > 0.01 * samples.std()) == stays


def test_speech_gives_its_pitch_and_none_of_its_treble():
    speech = rs.Audio(microphone(sentence()), 8000)
    simulation = rs.simulate(speech, rng=0)
    assert simulation.capture.duration == speech.duration
    assert rs.compare_pitch(rs.praat_pitch(simulation.vibration), sentence()).within_50_cents > 95
    hertz, density = signal.welch(simulation.vibration.samples, simulation.vibration.rate)
    assert density[hertz > 1300].sum() < 1e-4 * density.sum()


def test_a_jaw_shifts_its_echo_by_the_doppler_of_its_speed():
    voice = rs.PitchTrack(np.arange(201) / 100, 150, np.clip(np.arange(201) / 100 - 0.5, 0, 1))
    simulation = simulated(voice, sway_m=0, jaw_db=40, jaw_m=0.02, **IDEAL)
    turns = np.unwrap(np.angle(simulation.capture.samples))[[3000, 5000]] / (2 * np.pi)
    opened = 0.02 * np.diff(simulation.pitch.level[[75, 125]]) / 5e-6
    assert np.diff(turns) * 299_792_458 / 24e9 / 2 == pytest.approx(opened, rel=0.02)


def test_the_seed_decides_everything():
    first, again, other = (simulated(seed=seed).capture.samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other, atol=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rs.RadarScene(vibration_m=5), "vibration_m is 5"),
        (lambda: rs.RadarScene(snr_db=np.nan), "snr_db is nan"),
        (lambda: rs.simulate(sentence(), scene="windy", rng=0), "bench, jack"),
        (lambda: rs.RadarScene(rate="fast"), "rate is of type str"),
        (lambda: rs.simulate(np.ones(8000), rng=0), "Audio or PitchTrack"),
        (lambda: rs.simulate(sentence(), rng=-1), "a seed"),
        (lambda: rs.simulate(sentence(), kind="laser", rng=0), "accelerometer"),
        (lambda: rs.simulate(rs.PitchTrack([0, 1e6], 100), rng=0), "lasts"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(rs.RadarSpeechError, match=message):
        call()
