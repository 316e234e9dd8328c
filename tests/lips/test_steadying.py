import cv2
import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from benchmarks.lips_accuracy import Condition, track_pictures
from radarspeech.io.audio import read_audio
from radarspeech.io.video import read_frames
from radarspeech.lips.drawing import draw_face
from radarspeech.lips.steadying import MOUTH, Drift
from tests.lips.filming import speaking

ANOTHER_DAY = Condition(gains=(0.9, 0.7, 0.45), side_light=0.15, mouth_pixels=62, roll=8)


def refilmed(pictures, condition):
    """The mouth of a GRID speaker is about 40 pixels wide, near (180, 210)."""
    return condition.film(pictures, np.tile([40, 15, 180, 210.0], (len(pictures), 1)))[0]


def shift_between(first, second):
    """In mouth widths."""
    greys = [crop.mean(axis=2, dtype=np.float32) for crop in (first, second)]
    _, warp = cv2.findTransformECC(*greys, np.eye(2, 3, dtype=np.float32), cv2.MOTION_TRANSLATION)
    return np.hypot(*warp[:, 2]) / MOUTH.density


@pytest.fixture(scope="module")
def clips(recordings):
    return sorted((recordings / "grid/train").glob("*.mp4"))[3::45]


def test_the_crop_of_a_still_mouth_stays_still_while_the_head_sways(clips):
    picture = next(read_frames(clips[0])).picture
    crops = track_pictures(refilmed(25 * [picture], Condition(sway=0.8))).crops
    assert max(shift_between(crops[0], crop) for crop in crops) < 0.01


def test_the_crop_holds_on_to_the_head_so_that_the_lips_are_seen_to_move():
    pictures, sizes = speaking()
    crops = track_pictures(pictures).crops.astype(int)
    lip_pixels = (crops[..., 1] < 0.85 * crops[..., 0]).any(axis=1).sum(axis=1)
    assert np.corrcoef(lip_pixels, sizes[:, 0])[0, 1] > 0.95
    assert np.ptp(crops[:, :5], axis=0).mean() < 5


def test_a_model_of_one_day_works_when_the_person_sits_closer_under_another_lamp(clips):
    def crops_and_loudness(clips, condition):
        crops, loudness = [], []
        for clip in clips:
            pictures = [frame.picture for frame in read_frames(clip)][:74]
            crops.append(track_pictures(refilmed(pictures, condition) if condition else pictures).crops)
            sound = read_audio(clip).samples[: 74 * 640].reshape(74, 640)
            loudness.append(np.log(sound.std(axis=1) + 1e-3))
        return np.concatenate(crops).reshape(74 * len(clips), -1).astype(np.float32), np.concatenate(loudness)

    model = make_pipeline(PCA(20, random_state=0), Ridge()).fit(*crops_and_loudness(clips[4:], None))
    same_day = model.score(*crops_and_loudness(clips[:4], None))
    assert same_day > 0.4
    assert model.score(*crops_and_loudness(clips[:4], ANOTHER_DAY)) > same_day - 0.05


def test_the_crop_does_not_step_where_one_batch_meets_the_next():
    crops = track_pictures(speaking(100)[0] + 30 * [draw_face()]).crops.astype(int)
    assert np.abs(np.diff(crops[100:], axis=0)).mean() < 0.3


def test_a_short_last_batch_moves_a_drifting_value_little():
    drift = Drift()
    assert drift.update(np.zeros(1), 100).tolist() == 100 * [[0]]
    assert 0 < drift.update(np.ones(1), 2).max() < 0.02
