import numpy as np
import pytest
import scipy.io
import soundfile

import radarspeech as rs
from radarspeech.io import audio
from radarspeech.io.capture import write_capture
from tests.radar.voices import columns, microphone, sentence, simulated

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def iq():
    return columns(simulated().capture)


@pytest.fixture
def saved(tmp_path):
    def save(samples, name="take.wav", **options):
        soundfile.write(tmp_path / name, samples, 8000, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "subtype", "step"),
    [
        ("a.wav", "PCM_U8", 1e-2),
        ("Prüfung 2: (copy).WAV", "PCM_16", 1e-4),
        ("a.wav", "PCM_24", 1e-6),
        ("a.wav", "PCM_32", 1e-6),
        ("a.wav", "FLOAT", 1e-6),
        ("a.wav", "DOUBLE", 1e-6),
        ("a.flac", "PCM_24", 1e-6),
        ("a.aiff", "PCM_16", 1e-4),
        ("a.w64", "PCM_16", 1e-4),
    ],
)
def test_every_depth_and_container(iq, saved, name, subtype, step):
    capture = rs.read_capture(saved(iq, name, subtype=subtype))
    assert capture.rate == 8000
    np.testing.assert_allclose(columns(capture), iq, atol=step)


def test_what_is_written_is_read_back(iq, tmp_path):
    write_capture(tmp_path / "a.wav", rs.Capture.from_iq(*(3 * iq.T), 8000))
    np.testing.assert_allclose(soundfile.read(tmp_path / "a.wav")[0], 3 * iq, atol=1e-6)


def test_a_wav_with_no_sizes_in_its_header(iq, saved):
    path = saved(iq)
    data = path.read_bytes()
    path.write_bytes(data[:4] + bytes(4) + data[8:40] + bytes(4) + data[44:])
    np.testing.assert_allclose(columns(rs.read_capture(path)), iq, atol=1e-4)


def test_a_wav_cut_short_within_a_sample(iq, saved):
    path = saved(iq)
    path.write_bytes(path.read_bytes()[: 44 + 4 * 9000 + 3])
    np.testing.assert_allclose(columns(rs.read_capture(path)), iq[:9000], atol=1e-4)


@pytest.mark.parametrize(
    "arrange",
    [lambda iq: iq, np.transpose, lambda iq: iq @ [1, 1j], lambda iq: np.c_[np.arange(len(iq)), iq]],
)
def test_npy_and_mat(iq, tmp_path, arrange):
    np.save(tmp_path / "a.npy", arrange(iq))
    scipy.io.savemat(tmp_path / "a.mat", {"data": arrange(iq), "fs": 8000})
    for name in ("a.npy", "a.mat"):
        np.testing.assert_array_equal(columns(rs.read_capture(tmp_path / name, rate=8000)), iq)


def test_mat_vectors_are_taken_by_name(iq, tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"Q": iq[:, 1], "t": np.arange(len(iq)), "I": iq[:, 0]})
    np.testing.assert_array_equal(columns(rs.read_capture(tmp_path / "a.mat", rate=8000)), iq)


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-0.25\n-1.5,2\n0.125,1e-1\n",
        "\ufeffI,Q\r\n0.5,-0.25\r\n\r\n-1.5,2\r\n0.125,0.1\r\n,\r\n",
        "Radar, run 3\n\nQ (V);I (V)\n-0,25;0,5\n2;-1,5\n0,1;0,125\n",
        "when,I,Q\n2/1/27 8:00,0.5,-0.25\n2/1/27 8:01,-1.5,2\n2/1/27 8:02,0.125,0.1\n",
        "# i q\n  0.5  -0.25\n -1.5   2.0\n 0.125  0.1",
        "time_s\tA\tB\n0\t0.5\t-0.25\n0.001\t-1.5\t2\n0.002\t0.125\t0.1\n",
        '"0.5", "-0.25",\n"-1.5", "2",\n"0.125", "0.1",\n',
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert rs.read_capture(tmp_path / "a.csv", rate=1000).samples.tolist() == [
        0.5 - 0.25j,
        -1.5 + 2j,
        0.125 + 0.1j,
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"I,Q\n1,2\n3,4\n5,x\n7,8\n", "line 4"),
        ("a.csv", b"I,Q\n1,x\n3,4\n5,6\n7,8\n", "line 2"),
        ("a.csv", b"I,Q\n,2\n3,4\n5,6\n7,8\n", "line 2"),
        ("a.csv", b"I,Q\n1,2\n3,4\n5,6\n7,8\n9,1,200\n", "line 6"),
        ("a.csv", b"0,513\n-0,027\n0,25\n", "two ways"),
        ("a.csv", b"1,204\t998\n2,311\t1,020\n", "two ways"),
        ("a.csv", "1,2\n3,4\n".encode("utf-16"), "UTF-8"),
        ("a.txt", b"", "no rows"),
        ("a.npy", b"not an array", "numpy.save"),
        ("a.mat", b"not a matrix", "-v7"),
        ("a.wav", b"not audio", "WAV or FLAC"),
        ("a.wav", b"", "WAV or FLAC"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(rs.RadarSpeechError, match=f"{name}.*{message}"):
        rs.read_capture(tmp_path / name, rate=8000)


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, {}]))
    with pytest.raises(rs.RadarSpeechError, match="no array of numbers"):
        rs.read_capture(tmp_path / "a.npy", rate=8000)


@pytest.mark.parametrize(("rate", "message"), [(None, "--rate"), (44.1, "at least 1000 Hz")])
def test_columns_need_a_rate(iq, tmp_path, rate, message):
    np.save(tmp_path / "a.npy", iq)
    with pytest.raises(rs.RadarSpeechError, match=message):
        rs.read_capture(tmp_path / "a.npy", rate=rate)


def test_channels_can_be_stated(iq, saved):
    path = saved(np.c_[microphone(sentence()), iq[:, ::-1], iq[:, 0]], subtype="FLOAT")
    capture = rs.read_capture(path, channels="mic, Q, I, skip")
    np.testing.assert_allclose(columns(capture), iq, atol=1e-6)
    np.testing.assert_allclose(capture.microphone.samples, microphone(sentence()), atol=1e-6)
    for channels in (None, "i,q", "i,i,q,mic", "left,right,i,q"):
        with pytest.raises(rs.RadarSpeechError, match=r"take\.wav.*i,q,mic,skip"):
            rs.read_capture(path, channels=channels)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda radar: radar, "same signal"),
        (lambda radar: 0.9 * radar, "same signal"),
        (lambda radar: np.random.default_rng(0).normal(0, 3e-5, len(radar)), "channel 1 is dead"),
        (lambda radar: microphone(sentence()), "channel 1 sounds like a microphone"),
    ],
)
def test_a_channel_that_is_not_the_other_half_is_named_and_left_out(iq, saved, other, message):
    with pytest.warns(rs.RadarSpeechWarning, match=message):
        capture = rs.read_capture(saved(np.c_[other(iq[:, 0]), iq[:, 0]]))
    assert not capture.is_quadrature
    assert np.corrcoef(capture.samples, iq[:, 0])[0, 1] > 0.9999


def test_a_real_microphone_beside_the_radar_is_noticed(recordings, saved):
    for path in sorted((recordings / "throat").glob("*.mic.flac"))[:4]:
        speech = rs.read_audio(path).resampled(8000)
        radar = rs.simulate(speech, scene=rs.RadarScene(rate=8000, channels=1), rng=0).capture.samples
        with pytest.warns(rs.RadarSpeechWarning, match="channel 2 sounds like a microphone"):
            rs.read_capture(saved(np.c_[radar, speech.samples]))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("sway", [0, 2e-4])
def test_highly_correlated_i_and_q_are_still_i_and_q(saved, sway, seed):
    capture = simulated(condition="bench", sway_m=sway, seed=seed).capture
    assert rs.read_capture(saved(columns(capture))).is_quadrature


def test_a_nan_is_bridged_and_named(iq, saved):
    spoiled = iq.copy()
    spoiled[9000] = np.nan
    with pytest.warns(rs.RadarSpeechWarning, match="2 NaN"):
        np.testing.assert_allclose(columns(rs.read_capture(saved(spoiled, subtype="FLOAT"))), iq, atol=0.05)


def test_clipping_is_named(iq, saved):
    with pytest.warns(rs.RadarSpeechWarning, match="clipped; turn the input gain down"):
        rs.read_capture(saved(np.clip(4 * iq, -1, 1)))


def test_silence_at_the_ends_is_no_fault(iq, saved):
    assert rs.read_capture(saved(np.pad(iq, [(70_000, 70_000), (0, 0)]))).is_quadrature


def test_too_long_a_file_is_refused(iq, saved, monkeypatch):
    monkeypatch.setattr(audio, "MAX_SAMPLES", 1000)
    with pytest.raises(rs.RadarSpeechError, match="split it"):
        rs.read_capture(saved(iq))


def test_a_rate_that_contradicts_a_wav_is_refused(iq, saved):
    with pytest.raises(rs.RadarSpeechError, match=r"take\.wav.*8000 Hz, not at 16000 Hz"):
        rs.read_capture(saved(iq), rate=16000)


@pytest.mark.parametrize(
    "other",
    [lambda x: x, lambda x: -x, lambda x: 0 * x, lambda x: 0.7 * np.roll(x, 2) + 0.2 * np.roll(x, 90)],
)
def test_a_stereo_microphone_is_refused_and_diagnosed(samples, saved, other):
    speech = rs.read_audio(samples / "test/take09.mic.wav").resampled(8000).samples
    path = saved(np.c_[speech, other(speech)])
    with pytest.raises(rs.RadarSpeechError, match=r"take\.wav.*microphone, not a radar"):
        rs.track_pitch(path)
    assert list(rs.diagnose(path).faults) == ["microphone"]
    assert rs.track_pitch(path, channels="i,skip").voiced.any()


def test_real_microphones_are_told_from_real_radars(recordings, saved):
    for path in [*recordings.glob("real_radar/*.flac"), *recordings.glob("no_speech/*.flac")]:
        sound = rs.read_audio(path).resampled(8000).samples
        assert ("microphone" in rs.diagnose(saved(np.c_[sound, sound])).faults) == (".mic." in path.name)


def test_a_still_radar_behind_a_noise_gate_is_no_microphone(saved):
    capture = simulated(sway_m=0, snr_db=10).capture
    gain = np.interp(capture.times, sentence().times, 0.01 + sentence().voiced)
    assert "gain control" in rs.diagnose(saved(columns(capture) * gain[:, None], subtype="FLOAT")).faults
