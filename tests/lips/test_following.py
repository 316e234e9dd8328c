import av
import numpy as np
import pytest

from benchmarks.lips_accuracy import track_pictures
from radarspeech.io.video import read_frames, write_video
from radarspeech.lips.drawing import draw_face
from radarspeech.lips.tracker import track_lips
from tests.lips.filming import speaking


@pytest.fixture(scope="module")
def two_people(recordings):
    """Fifty frames of each of two men; the first is the larger."""
    clips = recordings / "faces/s27_bbbp8n.mp4", recordings / "faces/s1_lwae9s.mp4"
    return [np.array([frame.picture for frame in read_frames(clip)][:50]) for clip in clips]


@pytest.mark.parametrize("fault", ["black", "noise", "hand on the mouth", "smeared"])
def test_frames_that_show_no_mouth_are_missing_and_the_rest_are_untouched(two_people, fault):
    pictures = two_people[1].copy()
    clean = track_pictures(pictures)
    x, y = clean.center[20].astype(int)
    spoilt = pictures[20:26]
    if fault == "black":
        spoilt[:] = 0
    elif fault == "noise":
        spoilt[:] = np.random.default_rng(0).integers(256, size=spoilt.shape)
    elif fault == "hand on the mouth":
        spoilt[:, y - 18 : y + 30, x - 40 : x + 40] = pictures[0, y - 32, x - 24]
    else:
        spoilt[:, y - 16 :] = spoilt[:, y - 17 : y - 16]
    track = track_pictures(pictures)
    assert np.flatnonzero(~track.found).tolist() == list(range(20, 26))
    assert np.isnan(track.center[20:26]).all()
    assert not track.confidence[20:26].any()
    assert not track.crops[20:26].any()
    assert np.nanmean(np.abs(track.height - clean.height)) < 0.5


def test_frames_that_the_decoder_had_to_patch_are_missing(tmp_path, two_people):
    write_video(tmp_path / "a.mp4", two_people[1], quality=5)
    with av.open(str(tmp_path / "a.mp4")) as container:
        packets = list(container.demux(video=0))[20:45:3]
    content = bytearray((tmp_path / "a.mp4").read_bytes())
    for packet in packets:
        end, lost = packet.pos + packet.size, packet.size // 20
        content[end - lost : end] = np.random.default_rng(0).bytes(lost)
    (tmp_path / "a.mp4").write_bytes(content)
    damaged = np.array([frame.damaged for frame in read_frames(tmp_path / "a.mp4")])
    track = track_lips(tmp_path / "a.mp4")
    assert damaged.any()
    assert not track.found[damaged].any()
    assert track.found.mean() > 0.5


@pytest.mark.parametrize("name", ["bbizzn", "lrarzn"])
def test_the_corpus_own_damaged_frames_are_missing_and_the_face_is_found_after_them(recordings, name):
    """These clips open with twelve grey frames, in some of which a ghost of the face shows."""
    track = track_lips(recordings / f"grid/train/{name}.mp4")
    assert not track.found[:9].any()
    assert track.found[15:].all()
    assert np.ptp(track.center[15:], axis=0).max() < 10


def test_a_corpus_clip_that_is_smeared_nearly_to_its_end_is_nearly_all_missing(recordings):
    assert track_lips(recordings / "grid/train/pbio7a.mp4").found[:70].mean() < 0.1


def test_a_face_that_comes_late_and_returns_elsewhere_is_found_again():
    empty = np.full((240, 480, 3), 110, np.uint8)
    left, right = (draw_face(size=(480, 240), center=(x, 168)) for x in (110, 370))
    track = track_pictures(10 * [empty] + 10 * [left] + 10 * [empty] + 10 * [right])
    assert not track.found[np.r_[:10, 20:30]].any()
    assert track.center[13:20, 0] == pytest.approx(110, abs=2)
    assert track.center[33:, 0] == pytest.approx(370, abs=2)


@pytest.mark.parametrize("speaker_is_left", [True, False])
def test_the_tracker_waits_for_the_speaker_and_never_moves_to_a_bystander(two_people, speaker_is_left):
    speaker, bystander = two_people[0].copy(), two_people[1]
    speaker[15:35] = 90
    track = track_pictures(np.concatenate([speaker, bystander][:: 1 if speaker_is_left else -1], axis=2))
    assert np.flatnonzero(~track.found).tolist() == list(range(15, 35))
    assert ((track.center[track.found, 0] < 360) == speaker_is_left).all()


def test_a_stranger_who_walks_in_elsewhere_is_not_taken_for_the_speaker(two_people):
    scene = np.concatenate(two_people, axis=2)[:25]
    scene[:10, :, 360:] = scene[10:, :, :360] = 90
    assert np.flatnonzero(track_pictures(scene).found).tolist() == list(range(10))


def test_a_mouth_that_leaves_the_picture_is_missing():
    ys = np.arange(180, 270, 3)
    track = track_pictures([draw_face(center=(160, y)) for y in ys])
    assert track.center[ys < 225, 1] == pytest.approx(ys[ys < 225], abs=2)
    assert not track.found[ys > 236].any()


def test_a_jerk_of_the_head_and_a_lamp_switched_on_lose_no_frame():
    pictures, sizes = speaking()
    pictures[8:] = [np.roll(picture, 30, axis=1) for picture in pictures[8:]]
    pictures[:16] = [(picture * (0.4, 0.3, 0.2)).astype(np.uint8) for picture in pictures[:16]]
    assert np.abs(track_pictures(pictures).height - sizes[:, 1]).max() < 2.5
