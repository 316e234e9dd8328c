import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.lips_accuracy import CONDITIONS, Condition, score_clip, track_pictures
from fitting.lips.faces import read_labels
from radarspeech.errors import RadarSpeechError
from radarspeech.io.video import read_frames, write_video
from radarspeech.lips.drawing import draw_face
from radarspeech.lips.tracker import LipTracker, track_lips
from tests.lips.filming import encode, speaking


def sizes_of(track):
    return np.column_stack([track.width, track.height])


@pytest.fixture(scope="module")
def labels(recordings):
    return read_labels(recordings / "faces")


@pytest.fixture(scope="module")
def unseen_speaker(recordings):
    """A clip of the one person who is never used to fit the filters."""
    return recordings / "faces/s1_lwae9s.mp4"


@pytest.fixture(scope="module")
def real_pictures(unseen_speaker):
    return [frame.picture for frame in read_frames(unseen_speaker)][15:45]


@settings(max_examples=12)
@given(resting_width=st.integers(30, 80), darkness=st.floats(0.3, 1), teeth=st.floats(0, 1))
def test_drawn_lips_are_measured_to_a_twentieth_of_their_width(resting_width, darkness, teeth):
    skin = tuple(darkness ** np.array([1, 1.2, 1.3]) * (245, 205, 185))
    pictures, sizes = speaking(13, resting_width=resting_width, skin=skin, teeth=teeth, size=(480, 400))
    track = track_pictures(pictures)
    assert np.abs(sizes_of(track) - sizes).mean(axis=0).max() < 0.05 * resting_width
    assert np.abs(track.center - (240, 280)).max() < 0.05 * resting_width


def test_the_papers_rule_measures_plainly_red_lips():
    pictures, sizes = speaking()
    assert np.abs(sizes_of(track_pictures(pictures, method="paper")) - sizes).mean() < 2.5


def test_real_faces_meet_the_goals_and_the_papers_rule_does_not(labels):
    clips = list(labels.items())[::4]
    scores = np.array([score_clip(*clip, Condition(), methods=("default", "paper")) for clip in clips])
    (found, *errors, _), (_, *paper_errors, _) = scores.mean(axis=0)
    assert found >= 97
    assert max(errors) < 8 < min(paper_errors)
    assert np.median(scores[:, 0, 3]) > 0.85


@pytest.mark.parametrize("condition", CONDITIONS)
def test_an_unseen_person_is_measured_in_any_light_size_and_pose(labels, unseen_speaker, condition):
    (score,) = score_clip(unseen_speaker, labels[unseen_speaker], CONDITIONS[condition], methods=("default",))
    assert score.found >= 97
    assert max(score.width_error, score.height_error) < 8
    assert score.height_correlation > 0.85


def test_a_dark_bearded_face_is_measured_in_a_dim_room(labels, recordings):
    clip = recordings / "faces/s26_bgbsza.mp4"
    (score,) = score_clip(clip, labels[clip], CONDITIONS["dim and noisy"], methods=("default",))
    assert score.found >= 97
    assert max(score.width_error, score.height_error) < 8


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("upright phone.mov", {"rotation": -90}),
        ("hevc.mov", {"codec": "libx265", "pix_fmt": "yuv420p10le", "rotation": 180}),
        ("repeated times.webm", {"times": np.arange(30) // 2 * 0.08}),
        (
            "variable rate.webm",
            {"codec": "libvpx-vp9", "times": np.arange(30) * 0.04 + 0.005 * (np.arange(30) % 2)},
        ),
        ("webcam.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    ],
)
def test_phone_and_browser_files_give_what_clean_pictures_give(tmp_path, real_pictures, name, form):
    stored = [np.rot90(picture, -form.get("rotation", 0) // 90) for picture in real_pictures]
    track, clean = track_lips(encode(tmp_path / name, stored, **form)), track_pictures(real_pictures)
    assert track.times == pytest.approx(clean.times, abs=0.006)
    assert np.abs(sizes_of(track) - sizes_of(clean)).mean() < 0.5
    assert np.abs(track.center - clean.center).max() < 1
    assert np.abs(track.crops.astype(int) - clean.crops).mean() < 3


def test_1080p_gives_what_a_small_picture_gives(tmp_path, real_pictures):
    large = [
        np.pad(p.repeat(3, 0).repeat(3, 1), [(108, 108), (420, 420), (0, 0)]) for p in real_pictures[:12]
    ]
    track, clean = track_lips(encode(tmp_path / "a.mp4", large)), track_pictures(real_pictures[:12])
    assert large[0].shape == (1080, 1920, 3)
    assert np.abs(sizes_of(track) / 3 - sizes_of(clean)).mean() < 0.7
    assert np.abs((track.center - (421, 109)) / 3 - clean.center).max() < 1


def test_memory_does_not_grow_with_the_length_of_the_video(tmp_path):
    pictures, _ = speaking()
    peaks = []
    for seconds in 1, 9, 32:  # the first run loads the libraries
        write_video(tmp_path / "a.mp4", seconds * pictures)
        shares = []
        tracemalloc.start()
        track = track_lips(tmp_path / "a.mp4", crops=False, progress=shares.append)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.05 * peaks[1]
    assert track.found.sum() == 800
    assert track.crops is None
    assert shares == sorted(shares)
    assert shares[0] < 0.2 < 0.8 < shares[-1] <= 1


@pytest.mark.parametrize("region", [(14, 22, 52, 36), (4, 14, 76, 52), (0, 0, 100, 76)])
def test_a_tight_or_loose_region_serves_where_there_is_no_whole_face(tmp_path, region):
    pictures, sizes = speaking()
    write_video(tmp_path / "a.mp4", [picture[128:204, 120:220] for picture in pictures])
    track = track_lips(tmp_path / "a.mp4", region=region)
    assert np.abs(sizes_of(track) - sizes).mean() < 2
    assert np.abs(track.center - (40, 40)).max() < 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "no lip method 'best'"),
        ({"region": (10, 10, 0, 20)}, "is no box"),
        ({"region": (300, 10, 60, 40)}, "outside the picture, which is 320x240"),
        ({"region": (0, 0, 60, 40)}, r"No mouth was found in the region .* of .*a\.mp4"),
    ],
)
def test_bad_options_are_named(tmp_path, options, message):
    write_video(tmp_path / "a.mp4", [draw_face()])
    with pytest.raises(RadarSpeechError, match=message):
        track_lips(tmp_path / "a.mp4", **options)


@pytest.mark.parametrize("name", ["iphone_rotated.mov", "chrome57.webm"])
def test_a_real_video_with_no_face_names_the_region_option(recordings, name):
    with pytest.raises(RadarSpeechError, match=rf"No face .*{name}.*--region"):
        track_lips(recordings / "video_files" / name)


@pytest.mark.parametrize("shape", [(2, 2), (8, 600), (600, 8), (30, 30)])
def test_a_picture_too_small_for_a_face_has_none(shape):
    noise = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    assert not track_pictures([noise]).found.any()


def test_frames_fed_one_by_one_are_answered_at_once_and_checked():
    tracker = LipTracker()
    assert tracker.add(draw_face(), time=0)
    assert not tracker.add(None, time=0.04)
    with pytest.raises(RadarSpeechError, match="later than the one before"):
        tracker.add(draw_face(), time=0.04)
    with pytest.raises(RadarSpeechError, match="give RGB as uint8"):
        tracker.add(draw_face() / 255, time=1)
    assert tracker.track().found.tolist() == [True, False]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: track_lips(draw_face()), "file's name is of type ndarray"),
        (lambda: track_lips("a.mp4", progress=True), "give a function"),
        (lambda: LipTracker(region=40), "is no box"),
        (lambda: LipTracker(region="0,0,"), "is no box"),
        (lambda: LipTracker(batch=0), "from 1 to 1000 frames"),
        (lambda: LipTracker(crops="no"), "crops is of type str"),
        (lambda: LipTracker().add("a.png", time=0), "frame is of type str"),
        (lambda: LipTracker().feed(None, time=None), "time is of type NoneType"),
        (lambda: LipTracker().track(), "holds no frames"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(RadarSpeechError, match=message):
        misuse()


def test_lips_keep_their_size_when_the_picture_changes_shape(tmp_path):
    wide = draw_face(size=(426, 240))
    parts = [
        encode(tmp_path / "part.h264", 5 * [picture]).read_bytes() for picture in (wide[:, 53:373], wide)
    ]
    (tmp_path / "a.h264").write_bytes(b"".join(parts))
    assert track_lips(tmp_path / "a.h264").width == pytest.approx(10 * [40], abs=1.5)
