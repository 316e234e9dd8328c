from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radarspeech.errors import RadarSpeechError, RadarSpeechWarning
from radarspeech.io import video
from radarspeech.io.audio import read_audio
from radarspeech.io.video import read_frames, write_video
from radarspeech.signals import Audio
from tests.lips.filming import encode


def quadrants():
    """A picture that no turn or mirror leaves the same."""
    colours = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [128, 128, 128]]], np.uint8)
    return colours.repeat(24, axis=0).repeat(32, axis=1)


def assert_alike(picture, expected):
    assert picture.shape == expected.shape
    assert np.abs(picture.astype(int) - expected).mean() < 5


def test_what_is_written_is_read_back_with_its_times(tmp_path):
    write_video(tmp_path / "a.mp4", 4 * [quadrants()], times=[0, 0.03, 0.2, 0.21])
    frames = list(read_frames(tmp_path / "a.mp4"))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.03, 0.2, 0.21], abs=1e-4)
    assert_alike(frames[-1].picture, quadrants())


def test_a_written_sound_track_starts_with_the_picture(tmp_path):
    click = np.zeros(16_000)
    click[8000:8004] = 0.8
    write_video(tmp_path / "a.mp4", 25 * [quadrants()], sound=Audio(click, 16_000))
    assert read_audio(tmp_path / "a.mp4").samples.argmax() == pytest.approx(8002, abs=4)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_frames_are_turned_and_mirrored_as_a_player_would(tmp_path, turns, mirrored):
    encode(tmp_path / "a.mov", 2 * [quadrants()], rotation=90 * turns, mirrored=mirrored)
    expected = np.rot90(quadrants(), turns)
    assert_alike(next(read_frames(tmp_path / "a.mov")).picture, expected[:, ::-1] if mirrored else expected)


def test_pixels_are_made_square(tmp_path):
    encode(tmp_path / "a.mp4", 2 * [quadrants()[:, ::2]], sample_aspect_ratio=Fraction(2))
    assert_alike(next(read_frames(tmp_path / "a.mp4")).picture, quadrants())


def test_a_picture_that_changes_size_keeps_its_first_size(tmp_path):
    parts = [encode(tmp_path / f"{step}.h264", 3 * [quadrants()[::step, ::step]]) for step in (1, 2)]
    (tmp_path / "a.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames = list(read_frames(tmp_path / "a.h264"))
    assert [frame.picture.shape for frame in frames] == 6 * [(48, 64, 3)]
    assert np.diff([frame.time for frame in frames]) == pytest.approx(0.04)


@pytest.mark.parametrize(
    ("size", "side", "squeeze"),
    [((160, 90), 30, 1), ((120, 68), 30, 1), ((90, 120), 30, 1), ((320, 180), 60, 1), ((120, 90), 30, 2)],
    ids=["wider", "lower", "turned", "wider and finer", "narrow pixels"],
)
def test_a_picture_that_changes_shape_shows_things_at_their_first_size(tmp_path, size, side, squeeze):
    def square(name, columns, rows, side, squeeze):
        down, across = np.indices((rows, columns)) + 0.5
        inside = np.maximum(abs(down - rows / 2), abs(across - columns / 2)) < side / 2
        picture = np.dstack(3 * [inside[:, ::squeeze] * np.uint8(255)])
        # Longer than FFmpeg probes, or it takes the second shape of pixel for the first.
        return encode(tmp_path / name, 150 * [picture], sample_aspect_ratio=Fraction(squeeze)).read_bytes()

    (tmp_path / "a.h264").write_bytes(
        square("1.h264", 120, 90, 30, 1) + square("2.h264", *size, side, squeeze)
    )
    first, *_, last = read_frames(tmp_path / "a.h264")
    assert last.picture.shape == (90, 120, 3)
    assert ((first.picture > 128) != (last.picture > 128)).mean() < 0.01


@given(st.lists(st.sampled_from([0, 0, 1, 33, 500]), min_size=1, max_size=12))
def test_times_rise_strictly_and_keep_each_distinct_stamp(tmp_path_factory, gaps):
    stamps = np.cumsum([700, *gaps]) / 1000
    path = encode(tmp_path_factory.mktemp("ties") / "a.webm", len(stamps) * [quadrants()], times=stamps)
    times = np.array([frame.time for frame in read_frames(path)])
    distinct, first = np.unique(stamps, return_index=True)
    assert len(times) == len(stamps)
    assert (np.diff(times) > 0).all()
    assert times[first] == pytest.approx(distinct - 0.7, abs=1e-6)


def test_a_real_iphone_clip_is_upright(recordings):
    frames = list(read_frames(recordings / "video_files/iphone_rotated.mov"))
    assert frames[0].picture.shape == (568, 320, 3)
    assert frames[-1].time == pytest.approx(2.17, abs=0.01)


def test_a_real_browser_recording_keeps_every_frame_and_its_length(recordings):
    path = recordings / "video_files/chrome57.webm"
    with av.open(str(path)) as container:
        stamps = [frame.time for frame in container.decode(video=0)]
    frames = list(read_frames(path))
    assert len(set(stamps)) < len(stamps) == len(frames)
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    assert [frame.time for frame in frames] == pytest.approx(stamps, abs=0.1)
    assert frames[-1].share > 0.95


def test_a_file_cut_short_gives_what_is_there_and_says_so(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(40, 48, 64, 3), dtype=np.uint8)
    whole = encode(tmp_path / "whole.mp4", noise, container_options={"movflags": "faststart"}).read_bytes()
    (tmp_path / "a.mp4").write_bytes(whole[: len(whole) // 2])
    with pytest.warns(RadarSpeechWarning) as caught:
        assert 10 < len(list(read_frames(tmp_path / "a.mp4"))) < 30
    assert "cut short" in str(caught[-1].message)


def test_a_name_with_a_colon_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video("take:1.mp4", [quadrants()])
    assert len(list(read_frames("take:1.mp4"))) == 1


@pytest.mark.parametrize("content", [b"", b"not a video" * 100])
def test_a_file_that_is_no_video_is_named(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(RadarSpeechError, match=r"a\.mp4 cannot be read as a video"):
        next(read_frames(tmp_path / "a.mp4"))


def test_limits_are_refused_before_any_frame(tmp_path):
    write_video(tmp_path / "long.mkv", 2 * [quadrants()], times=[0, video.MAX_DURATION + 1])
    with pytest.raises(RadarSpeechError, match="longer than 4 hours"):
        next(read_frames(tmp_path / "long.mkv"))
    write_video(tmp_path / "wide.mkv", [np.zeros((16, video.MAX_SIDE + 2, 3), np.uint8)])
    with pytest.raises(RadarSpeechError, match="8194x16 pixels"):
        next(read_frames(tmp_path / "wide.mkv"))


@pytest.mark.parametrize(
    ("name", "pictures", "message"),
    [
        ("a.gif", [quadrants()], "end the name with"),
        ("a.mp4", [], "no pictures"),
        ("a.mp4", [quadrants(), quadrants()[:20]], "differ in size"),
    ],
)
def test_a_failed_write_leaves_nothing(tmp_path, name, pictures, message):
    with pytest.raises(RadarSpeechError, match=message):
        write_video(tmp_path / name, pictures)
    assert not list(tmp_path.iterdir())
