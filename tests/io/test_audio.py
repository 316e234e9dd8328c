from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

import radarspeech as rs


def film(path, *, picture_start, sound_start=None):
    """Two seconds of video, with a click at 1 s on the container's clock."""
    with av.open(str(path), "w") as file:
        video = file.add_stream("mpeg4", rate=25, width=32, height=32)
        if sound_start is not None:
            sound = file.add_stream("pcm_s16le", rate=8000, layout="mono")
            samples = np.zeros((1, 12000), np.int16)
            samples[0, round((1 - sound_start) * 8000)] = 20000
            frame = av.AudioFrame.from_ndarray(samples, format="s16", layout="mono")
            frame.rate, frame.time_base, frame.pts = 8000, Fraction(1, 8000), round(sound_start * 8000)
            file.mux(sound.encode(frame) + sound.encode())
        for number in range(round(25 * picture_start), 50):
            picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            picture.pts = number
            file.mux(video.encode(picture))
        file.mux(video.encode())
    return path


@pytest.mark.parametrize(("picture_start", "sound_start"), [(0, 0), (0.4, 0), (0, 0.3), (0.2, 0.6)])
def test_sample_0_is_the_first_frame_of_a_video(tmp_path, picture_start, sound_start):
    sound = rs.read_audio(film(tmp_path / "a.mkv", picture_start=picture_start, sound_start=sound_start))
    assert sound.times[sound.samples.argmax()] == pytest.approx(1 - picture_start, abs=0.001)


def test_a_silent_film_is_named(tmp_path):
    with pytest.raises(rs.RadarSpeechError, match=r"a\.mkv has no sound track"):
        rs.read_audio(film(tmp_path / "a.mkv", picture_start=0))


def test_channels_are_mixed(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.tile([0.5, -0.25], (900, 1)), 16000)
    sound = rs.read_audio(tmp_path / "a.flac")
    assert (sound.rate, sound.samples.tolist()) == (16000, [0.125] * 900)


@pytest.mark.parametrize(("samples", "message"), [([], "no samples"), ([0, np.nan], "NaN")])
def test_unusable_samples_are_named(tmp_path, samples, message):
    soundfile.write(tmp_path / "a.wav", np.array(samples), 8000, subtype="FLOAT")
    with pytest.raises(rs.RadarSpeechError, match=rf"a\.wav holds {message}"):
        rs.read_audio(tmp_path / "a.wav")


def test_written_sound_opens_elsewhere(tmp_path):
    rs.write_audio(tmp_path / "a.wav", rs.Audio(np.sin(np.arange(999)), 22050))
    samples, rate = soundfile.read(tmp_path / "a.wav")
    assert rate == 22050
    np.testing.assert_allclose(samples, np.sin(np.arange(999)), atol=1e-4)


def test_loud_sound_is_turned_down_and_never_clipped(tmp_path):
    with pytest.warns(rs.RadarSpeechWarning, match="turned down"):
        rs.write_audio(tmp_path / "a.wav", rs.Audio(np.array([4, -2, 1.0]), 8000))
    np.testing.assert_allclose(soundfile.read(tmp_path / "a.wav")[0], [1, -0.5, 0.25], atol=1e-4)


def test_only_wav_is_written(tmp_path):
    with pytest.raises(rs.RadarSpeechError, match=r"end the name in \.wav"):
        rs.write_audio(tmp_path / "a.mp3", rs.Audio(np.zeros(9), 8000))
    assert not list(tmp_path.iterdir())


def test_a_title_that_is_not_utf_8_does_not_matter(tmp_path):
    rs.write_audio(tmp_path / "a.wav", rs.Audio(np.full(800, 0.5), 8000))
    tagged = (tmp_path / "a.wav").read_bytes().replace(b"Made by", "Prüfung".encode("latin-1"))
    assert b"\xfc" in tagged
    (tmp_path / "a.wav").write_bytes(tagged)
    assert rs.read_audio(tmp_path / "a.wav").samples == pytest.approx(np.full(800, 0.5), abs=1e-4)


def test_a_microphone_in_antiphase_is_not_silence(tmp_path):
    tone = 0.5 * np.sin(np.arange(9000) / 5)
    soundfile.write(tmp_path / "a.wav", np.c_[tone, -0.8 * tone], 16000)
    np.testing.assert_allclose(rs.read_audio(tmp_path / "a.wav").samples, 0.9 * tone, atol=1e-4)


def stream(path, codec, *, rate=48000, lost=(0, 0), jitter=0):
    """Two seconds with a beep at 1.5 s. Packets from between the two times in `lost` are left out."""
    times = np.arange(2 * rate) / rate
    beep = 0.5 * np.cos(3000 * (times - 1.5)) * np.exp(-(((times - 1.5) / 0.002) ** 2))
    with av.open(str(path), "w") as file:
        sound = file.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(beep[None].astype(np.float32), format="flt", layout="mono")
        frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), 0
        for number, packet in enumerate(sound.encode(frame) + sound.encode()):
            if not lost[0] < packet.pts * packet.time_base < lost[1]:
                packet.pts = packet.dts = packet.pts + round(jitter * rate) * (number % 5 == 3)
                file.mux(packet)
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.webm", "libopus"), ("a.mkv", "flac")])
@pytest.mark.parametrize("read", [rs.read_audio, rs.read_capture])
@pytest.mark.filterwarnings("ignore:.*(silence|dropout)")
def test_lost_packets_keep_their_length(tmp_path, name, codec, read):
    with pytest.warns(rs.RadarSpeechWarning, match="1 gap"):
        sound = read(stream(tmp_path / name, codec, lost=(0.5, 0.8)))
    assert sound.times[sound.samples.argmax()] == pytest.approx(1.5, abs=0.008)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "jitter"),
    [("a.webm", "libopus", 48000, 0.015), ("a.m4a", "aac", 8000, 0), ("a.mp3", "mp3", 16000, 0)],
)
@pytest.mark.filterwarnings("error")
def test_jitter_and_a_codecs_delay_are_no_gaps(tmp_path, name, codec, rate, jitter):
    sound = rs.read_audio(stream(tmp_path / name, codec, rate=rate, jitter=jitter))
    slack = 0.04 if codec == "mp3" else 0.008  # some versions of FFmpeg leave MP3's delay in
    assert sound.times[sound.samples.argmax()] == pytest.approx(1.5, abs=slack)
