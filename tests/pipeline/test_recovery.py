from dataclasses import replace

import numpy as np
import pytest

import radarspeech as rs
from radarspeech.io.video import read_frames, write_video
from radarspeech.pipeline.synthetic import babble, write_synthetic_take
from radarspeech.signals import frame_times


@pytest.fixture(scope="module")
def model(sample_model):
    return rs.load_model(sample_model)


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    rng = np.random.default_rng(7)
    truth, scene = babble(utterances=3, rng=rng), rs.RadarScene(rate=8000)
    return write_synthetic_take(
        tmp_path_factory.mktemp("take"), "a", truth=truth, offset=12.34, scene=scene, rng=rng
    )


@pytest.fixture(scope="module")
def recovery(take, model):
    return rs.recover(take.radar, take.video, model)


def estoi(recovery, take):
    return rs.intelligibility(recovery.speech, rs.read_audio(take.microphone))[1]


def test_speech_is_on_the_videos_clock_and_as_long_as_it(recovery, take):
    assert recovery.offset == pytest.approx(12.34, abs=0.015)
    assert recovery.alignment.confidence > 0.5
    assert recovery.speech.duration == pytest.approx(len(list(read_frames(take.video))) / 25)
    assert estoi(recovery, take) > 0.7


def test_it_is_silent_while_nobody_speaks(recovery):
    voiced_at, times = recovery.pitch.times[recovery.pitch.voiced], recovery.speech.times[::40]
    pauses = np.abs(times[:, None] - voiced_at).min(axis=1) > 0.32
    assert pauses.mean() > 0.05
    assert not recovery.speech.samples[::40][pauses].any()


def test_the_sound_track_plays_no_part(recovery, take, model, tmp_path):
    write_video(tmp_path / "mute.mp4", (frame.picture for frame in read_frames(take.video)), quality=0)
    mute = rs.recover(take.radar, tmp_path / "mute.mp4", model)
    assert rs.intelligibility(mute.speech, recovery.speech)[1] > 0.9


def test_radar_gain_and_distance_to_the_camera_do_not_matter(recovery, take, model, tmp_path):
    closer = (frame.picture.repeat(2, 0).repeat(2, 1) for frame in read_frames(take.video))
    write_video(tmp_path / "close.mp4", ((picture * [0.8, 0.75, 0.6]).astype(np.uint8) for picture in closer))
    capture = rs.read_capture(take.radar)
    other_day = rs.recover(replace(capture, samples=capture.samples / 50), tmp_path / "close.mp4", model)
    assert estoi(other_day, take) > estoi(recovery, take) - 0.04
    assert other_day.speech.samples.std() == pytest.approx(recovery.speech.samples.std(), rel=0.15)


def test_a_stretch_with_no_face_is_reported_and_silent_unless_it_is_brief(take, model, tmp_path):
    pictures = (
        frame.picture * (not (1 <= frame.time < 2 or 4 <= frame.time < 4.25))
        for frame in read_frames(take.video)
    )
    write_video(tmp_path / "gap.mp4", pictures)
    with pytest.warns(rs.RadarSpeechWarning, match=r"No face was seen at 1\.0-2\.\d s, 4\.0"):
        recovery = rs.recover(take.radar, tmp_path / "gap.mp4", model)
    assert not recovery.speech.samples[22_000:26_000].any()
    assert recovery.speech.samples[64_000:68_000].std() > 0.01
    forced = rs.recover(
        recovery.alignment.apply(rs.track_pitch(take.radar)), recovery.lips, model, offset=0, force=True
    )
    assert estoi(forced, take) > 0.6


def test_tracks_may_be_saved_edited_and_used_again(recovery, take, model, tmp_path):
    rs.write_track(tmp_path / "lips.csv", recovery.lips)
    higher = replace(recovery.pitch, f0=1.5 * recovery.pitch.f0)
    with pytest.warns(rs.RadarSpeechWarning, match="no mouth crops"):
        mine = rs.recover(higher, rs.read_lips(tmp_path / "lips.csv"), model, offset=0)
    assert rs.compare_pitch(rs.praat_pitch(mine.speech), higher).relative_error < 2
    voiced = higher.voiced
    assert np.corrcoef(*(r.formants.frequencies[voiced, 1] for r in (mine, recovery)))[0, 1] > 0.7


def test_drift_is_followed_whether_or_not_the_offset_is_given(model):
    truth = babble(utterances=110, rng=np.random.default_rng(8))
    times = frame_times(truth.lips.duration + 2)
    heard = truth.pitch.at((times - 2) / (1 + 2e-4))
    clock_only = replace(model, tract=Mute())
    for offset in (None, 2):
        with pytest.warns(rs.RadarSpeechWarning, match="no mouth crops"):
            found = rs.recover(
                rs.PitchTrack(times, heard.f0, heard.level), truth.lips, clock_only, offset=offset, force=True
            )
        assert found.alignment.drift == pytest.approx(2e-4, abs=5e-5)


class Mute:
    def predict(self, pitch, lips):
        return rs.FormantTrack([0, 1], [500], voice=0)


def test_no_voice_gives_silence_and_a_warning(recovery, model):
    with pytest.warns(rs.RadarSpeechWarning, match="holds no voice"):
        silent = rs.recover(rs.PitchTrack([0, 30], np.nan), recovery.lips, model)
    assert not silent.speech.samples.any()


def test_no_argument_is_ignored(recovery, model):
    with pytest.raises(rs.RadarSpeechError, match="leave them out for a track"):
        rs.recover(recovery.pitch, recovery.lips, model, fmin=80)
