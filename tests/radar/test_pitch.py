import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import radarspeech as rs
from benchmarks.pitch_accuracy import only_i, praat, score, trials
from benchmarks.pitch_scenes import laryngograph_sentences, throats
from radarspeech.radar.simulation import CONDITIONS
from tests.radar.voices import columns, frames_wrong, held, sentence, simulated

# The most frames wrong, and the most mean F0 error, in percent.
LIMITS = dict.fromkeys(CONDITIONS, (2.5, 1.1)) | {"faint": (10, 2)}


@pytest.fixture(scope="module")
def recorded_throats(recordings):
    return throats(recordings / "throat")


@pytest.mark.parametrize("condition", CONDITIONS)
def test_recorded_throats_through_the_simulated_radar(recorded_throats, condition):
    cases = trials(recorded_throats, CONDITIONS[condition], seed=7)
    errors = score(rs.track_pitch, cases)
    assert errors.frames_wrong <= LIMITS[condition][0]
    assert errors.relative_error <= LIMITS[condition][1]
    if condition == "jack":
        assert score(only_i, cases).frames_wrong < 10


def test_fewer_errors_than_praat_against_a_laryngograph(recordings):
    sentences = laryngograph_sentences(recordings / "pitch")[::3]
    cases = trials(sentences, replace(CONDITIONS["jaw"], hum_db=-np.inf), seed=7)
    assert score(rs.track_pitch, cases).ffe < 0.8 * score(praat, cases).ffe


def test_recorded_radar_speech_is_level_with_praat(recordings):
    ours, theirs = [], []
    for path in (recordings / "real_radar").glob("*.radar.flac"):
        reference = rs.praat_pitch(rs.read_audio(str(path).replace(".radar.", ".mic.")))
        ours.append(rs.compare_pitch(rs.track_pitch(path), reference).frames_wrong)
        theirs.append(rs.compare_pitch(rs.praat_pitch(rs.read_audio(path)), reference).frames_wrong)
    assert np.mean(ours) <= np.mean(theirs) + 1


@pytest.mark.filterwarnings("ignore::radarspeech.RadarSpeechWarning")
@pytest.mark.parametrize(("name", "most"), [("walk_iq", 0.02), ("pcm2900_ad8422_usbpower_walking", 0.1)])
def test_recorded_walkers_are_no_voice(recordings, name, most):
    assert rs.track_pitch(recordings / "no_speech" / f"{name}.flac").voiced.mean() <= most


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("f0", [90, 210, 370], ids=["man", "woman", "child"])
def test_men_women_and_children(condition, f0):
    assert frames_wrong(simulated(sentence(f0), condition)) < (10 if condition == "faint" else 4)


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("f0", [110, 220])
def test_a_single_letter(condition, f0):
    times = np.arange(41) / 100
    assert frames_wrong(simulated(rs.PitchTrack(times, f0 * (1.05 - 0.25 * times)), condition)) < 5


@pytest.mark.parametrize("condition", ["bench", "jack", "moving", "faint"])
@pytest.mark.parametrize(("f0", "mains"), [(100, 50), (120, 60), (150, 50), (173, 50)])
def test_a_vowel_held_throughout_survives_even_on_a_line_of_the_hum(condition, f0, mains):
    assert frames_wrong(simulated(held(f0), condition, mains_hz=mains)) < (10 if condition == "faint" else 2)


def test_a_held_vowel_under_louder_hum_at_its_own_pitch():
    waver = 120 * (1 + 0.008 * np.sin(np.arange(301) / 4))
    assert np.mean([frames_wrong(simulated(held(waver), "hum", seed=seed)) for seed in range(4)]) < 8


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize(
    "changes", [{}, {"hum_db": 20}, {"mains_hz": 100, "hum_db": 6}, {"passer_by_db": 20}]
)
def test_what_is_no_voice_is_unvoiced(changes, channels):
    track = rs.track_pitch(simulated(held(np.nan, 8), channels=channels, **changes).capture)
    assert track.voiced.mean() <= 0.01
    assert np.mean(track.level > 0) <= 0.05


@pytest.mark.parametrize(
    "swell", [lambda t: t > 4, lambda t: 1 + 0.1 * np.sin(2 * t)], ids=["starts", "wavers"]
)
def test_hum_whose_level_moves(swell):
    clean, hummed = (simulated(sentence(seconds=8), hum_db=level) for level in (-np.inf, 6))
    voice = clean.capture.samples / clean.gain
    hum = (hummed.capture.samples / hummed.gain - voice) * swell(clean.capture.times)
    assert frames_wrong(replace(clean, capture=rs.Capture(voice + hum, 8000))) < 4


def test_a_loud_click_does_not_mute_the_speech_around_it():
    simulation = simulated(condition="bench")
    clicked = simulation.capture.samples + 0.4 * (simulation.capture.times > 0.02)
    assert frames_wrong(replace(simulation, capture=rs.Capture(clicked, 8000))) < 6


def test_dropouts_in_a_file_do_little_harm(tmp_path):
    simulation = simulated(condition="bench")
    kept = (simulation.capture.times + 0.3) % 1 > 0.01
    soundfile.write(tmp_path / "a.wav", columns(simulation.capture) * kept[:, None], 8000)
    with pytest.warns(rs.RadarSpeechWarning, match="3 dropout"):
        assert rs.compare_pitch(rs.track_pitch(tmp_path / "a.wav"), simulation.pitch).frames_wrong < 5


def test_a_voice_is_followed_while_someone_walks_by():
    assert frames_wrong(simulated(passer_by_db=-6)) < 6


def test_bursts_of_noise_are_unvoiced():
    noise = np.random.default_rng(0).standard_normal(16000) * np.maximum(np.sin(np.arange(16000) / 600), 0)
    rumble = rs.Audio(signal.lfilter(*signal.butter(2, [70, 400], "band", fs=4000), noise), 4000)
    assert rs.track_pitch(rs.simulate(rumble, kind="displacement", rng=0).capture).voiced.mean() < 0.02


def test_soft_speech_after_loud_is_kept():
    voice = sentence(seconds=8)
    softened = replace(voice, level=voice.level * np.where(voice.times < 3, 1, 0.1))
    assert frames_wrong(simulated(softened, "bench")) < 5


@pytest.mark.parametrize("condition", ["bench", "hum", "moving"])
def test_level_is_the_rms_of_the_vibration_with_no_delay(condition):
    simulation = simulated(condition=condition, gain_imbalance_db=0, phase_imbalance_deg=0)
    level, truth = rs.track_pitch(simulation.capture).level / simulation.gain, simulation.pitch.level
    assert np.sqrt(np.mean((level - truth) ** 2)) < 0.07 * truth.max()
    slope = np.gradient(truth, 0.01)
    assert abs((level - truth) @ slope / (slope @ slope)) < 0.002  # seconds


def test_confidence_falls_with_the_signal_and_is_0_without_a_voice():
    clear, faint = (rs.track_pitch(simulated(condition=name).capture) for name in ("bench", "faint"))
    assert 1 >= np.median(clear.confidence[clear.voiced]) > np.median(faint.confidence[faint.voiced]) > 0.5
    assert not clear.confidence[~clear.voiced].any()


@pytest.mark.parametrize("condition", ["hum", "moving"])
def test_a_demodulated_vibration_gives_the_track_of_its_capture(condition):
    capture = simulated(condition=condition).capture
    assert rs.compare_pitch(rs.track_pitch(rs.demodulate(capture)), rs.track_pitch(capture)).frames_wrong < 3


def test_the_modes_of_the_tracker_are_the_harmonics_of_the_voice():
    simulation = simulated(condition="bench")
    decomposition, vibration = rs.track_modes(simulation.capture), rs.demodulate(simulation.capture).samples
    assert np.std(decomposition.modes.sum(axis=0) - vibration) < 0.1 * vibration.std()
    for order, mode in enumerate(decomposition.modes[:3], 1):
        heard = rs.praat_pitch(rs.Audio(mode, decomposition.rate), fmin=100 * order, fmax=160 * order)
        assert np.nanmedian(np.abs(heard.f0 / simulation.pitch.f0 / order - 1)) < 0.01
    with pytest.raises(rs.RadarSpeechError, match="No voice"):
        rs.track_modes(simulated(held(np.nan)).capture)


def test_the_paper_method_works_on_a_bench_and_not_under_hum():
    bench = simulated(condition="bench")
    assert rs.compare_pitch(rs.track_pitch(bench.capture, method="paper"), bench.pitch).relative_error < 2
    assert frames_wrong(simulated(condition="hum"), method="paper") > 30


@pytest.mark.parametrize(
    "change",
    [
        lambda z: z.conj(),
        lambda z: 1j * z.conj(),
        lambda z: z.real + 1j * np.r_[z.imag[0], z.imag[:-1]],
        lambda z: z * 1e-12,
        lambda z: z * 2**23 + 2**24,
    ],
    ids=["inverted", "swapped", "a sample apart", "tiny", "counts"],
)
def test_wiring_and_units_make_no_difference(change):
    capture = simulated(rate=44100).capture
    changed = rs.track_pitch(rs.Capture(change(capture.samples), capture.rate))
    assert rs.compare_pitch(changed, rs.track_pitch(capture)).frames_wrong < 1


@pytest.mark.parametrize("rate", [1000, 2000, 3333.3, 11025, 96000])
def test_any_rate(rate):
    assert frames_wrong(simulated(rate=rate)) < 5


@given(
    st.integers(50, 1500),
    st.sampled_from(["default", "paper"]),
    st.sampled_from([0, 1e-30, 1, 1e30]),
    st.booleans(),
    st.sampled_from([(60, 450), (50, 800), (200, 201)]),
)
@pytest.mark.filterwarnings("error")
def test_any_signal_gives_a_frame_every_10_ms(length, method, scale, quadrature, limits):
    i, q = scale * np.random.default_rng(length).standard_normal((2, length)).cumsum(axis=1)
    capture = rs.Capture(i + 1j * q if quadrature else i, 1000)
    track = rs.track_pitch(capture, method=method, fmin=limits[0], fmax=limits[1])
    assert np.array_equal(track.times, np.arange(length // 10 + 1) / 100)
    assert not (track.f0 < limits[0]).any()
    assert not (track.f0 > limits[1]).any()


def test_a_long_file_takes_no_more_memory_than_a_short_one(tmp_path, monkeypatch):
    monkeypatch.setattr("radarspeech.radar.pitch._THREADS", 1)  # each thread holds a step
    minute = columns(simulated(sentence(seconds=60)).capture)
    peaks = []
    for minutes in (2, 8):
        soundfile.write(tmp_path / "long.wav", np.tile(minute, (minutes, 1)), 8000)
        tracemalloc.start()
        track = rs.track_pitch(tmp_path / "long.wav")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert track.times[-1] == 480
    assert peaks[1] < 1.2 * peaks[0]


def test_f0_alone_imports_nothing_for_video_plots_or_devices():
    script = (
        "import sys, numpy, radarspeech as rs; rs.track_pitch(rs.Capture(numpy.sin(range(999)), 2000));"
        "print({'cv2', 'sklearn', 'matplotlib', 'sounddevice', 'torch', 'scipy.signal'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("capture", "options", "message"),
    [
        (rs.Capture(np.ones(20), 8000), {}, "too short"),
        (np.ones(8000), {}, r"Capture\(samples, rate\)"),
        (rs.Capture(np.ones(8000), 8000), {"fmin": 300, "fmax": 100}, "rising range"),
        (rs.Capture(np.ones(8000), 8000), {"fmin": "60"}, "fmin is of type str"),
        (rs.Capture(np.ones(8000), 8000), {"rate": 4000}, "are for a file"),
        (rs.Capture(np.ones(8000), 8000), {"method": "yin"}, "default, paper"),
    ],
)
def test_bad_input_is_named(capture, options, message):
    with pytest.raises(rs.RadarSpeechError, match=message):
        rs.track_pitch(capture, **options)
