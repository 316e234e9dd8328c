"""Lips are reported only where a mouth is seen. The code that fits the network draws none of these."""

import cv2
import numpy as np
import pytest
from skimage import data

from benchmarks.lips_accuracy import HARSH, Condition, are_right, measure_clip, track_pictures
from fitting.lips.faces import read_labels
from radarspeech.errors import RadarSpeechError
from radarspeech.io.video import write_video
from radarspeech.lips.drawing import draw_face
from radarspeech.lips.tracker import METHODS, track_lips
from tests.lips.filming import speaking


def mask(picture):
    cv2.ellipse(picture, (160, 174), (48, 30), 0, 0, 360, (150, 195, 225), cv2.FILLED)
    for y in (158, 168, 180):
        cv2.line(picture, (124, y), (196, y + 2), (100, 135, 160), 2)


def hand(picture):
    for y in (155, 168, 181, 194):
        cv2.line(picture, (130, y), (260, y + 8), (120, 75, 65), 15, cv2.LINE_AA)
        cv2.line(picture, (130, y), (260, y + 8), (215, 160, 135), 11, cv2.LINE_AA)


def book(picture):
    picture[150:230, 100:220] = data.page()[20:100, 130:250, None] * np.array([1, 0.6, 0.5])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("cover", [mask, hand, book])
def test_a_covered_mouth_is_missing_and_leaves_the_other_frames_as_they_were(cover, method):
    pictures, _ = speaking(30)
    bare = track_pictures(pictures[:5] + 20 * [None] + pictures[25:], method=method)
    for picture in pictures[5:25]:
        cover(picture)
    track = track_pictures(pictures, method=method)
    assert np.flatnonzero(~track.found).tolist() == list(range(5, 25))
    assert np.abs(track.crops.astype(int) - bare.crops)[track.found].mean() < 2
    assert np.nanmean(np.abs(track.height - bare.height)) < 1


@pytest.mark.parametrize("region", [None, (125, 143, 70, 50)])
def test_a_video_of_a_masked_face_is_refused(tmp_path, region):
    picture = draw_face()
    mask(picture)
    write_video(tmp_path / "a.mp4", 5 * [picture])
    with pytest.raises(RadarSpeechError, match=r"No (face with a visible )?mouth was found in .*a\.mp4"):
        track_lips(tmp_path / "a.mp4", region=region)


def test_spots_that_lie_like_a_face_have_no_lips():
    rng = np.random.default_rng(0)
    for _ in range(8):
        sign = np.full((200, 200, 3), 215, np.uint8)
        for x, y, width in (75, 75, 14), (125, 75, 14), (100, 108, 9), (100, 135, 22), (100, 175, 30):
            middle, axes = rng.normal((x, y), 4), rng.uniform(0.6, 1.3, 2) * (width, 7)
            cv2.ellipse(
                sign, (middle.tolist(), (2 * axes).tolist(), 0), 3 * [rng.uniform(30, 120)], cv2.FILLED
            )
        assert not track_pictures([cv2.GaussianBlur(sign, (0, 0), 1.5)]).found.any()


def test_a_mouth_that_leaves_its_region_is_missing_and_never_measured_in_part():
    xs = np.r_[30 * [160], np.arange(160, 240, 4)]
    track = track_pictures([draw_face(center=(x, 168)) for x in xs], region=(125, 143, 70, 50))
    assert track.found[:32].all()
    assert not track.found[-8:].any()
    assert track.width[track.found] == pytest.approx(40, abs=4)
    assert track.center[track.found, 0] == pytest.approx(xs[track.found], abs=4)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_face_on_its_side_or_its_head_gets_no_lips_in_another_place(quarters):
    mouth = np.zeros((240, 320))
    mouth[168, 160] = 1
    track = track_pictures([np.rot90(draw_face(), quarters)])
    assert not (np.abs(track.center - np.argwhere(np.rot90(mouth, quarters))[:, ::-1]) > 3).any()
    assert not (np.abs(track.width - 40) > 3).any()


def test_a_photograph_of_a_smile_has_lips():
    track = track_pictures([data.astronaut()[:300, 80:380]])
    assert track.center[0] == pytest.approx((144, 146), abs=5)
    assert track.confidence[0] > 0.8


@pytest.mark.parametrize("method", METHODS)
def test_the_confidence_is_the_share_of_an_unseen_persons_frames_that_are_right(recordings, method):
    clip = recordings / "faces/s1_lwae9s.mp4"
    labels = read_labels(clip.parent)[clip]
    runs = [
        measure_clip(clip, labels, filmed, methods=(method,)) for filmed in (Condition(), *HARSH.values())
    ]
    confidence = np.concatenate([table[:, 4] for (table,), _ in runs])
    right = np.concatenate([are_right(table, truth) for (table,), truth in runs])[confidence > 0]
    assert confidence[confidence > 0].mean() == pytest.approx(right.mean(), abs=0.2)
    assert confidence[:75].mean() > confidence[75:].mean()
