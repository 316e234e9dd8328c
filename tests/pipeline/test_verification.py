"""Takes whose radar and video do not belong together, and sounds that are no speech."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import radarspeech as rs
from radarspeech.pipeline.synthetic import babble, write_synthetic_take


@pytest.fixture(scope="module")
def model(sample_model):
    return rs.load_model(sample_model)


@pytest.fixture(scope="module")
def tracks(tmp_path_factory):
    """Eight utterances and three seconds of rest, on one clock."""
    rng = np.random.default_rng(12)
    truth, scene = babble(utterances=8, rng=rng), rs.RadarScene(rate=8000)
    take = write_synthetic_take(tmp_path_factory.mktemp("take"), "a", truth=truth, scene=scene, rng=rng)
    radar, lips = rs.track_pitch(take.radar), rs.track_lips(take.video)
    lips = shown(lips, np.arange(len(lips.times) + 75).clip(max=len(lips.times) - 1))
    return radar.at(np.arange(4 * len(lips.times)) / 100), lips


def shown(lips, order):
    return rs.LipTrack(
        np.arange(len(order)) / 25, lips.width[order], lips.height[order], crops=lips.crops[order]
    )


@pytest.mark.filterwarnings("error")
def test_a_right_take_is_spoken_without_a_word(tracks, model):
    assert rs.recover(*tracks, model, offset=0).agreement > 0.85


@pytest.mark.parametrize("offset", [0, None])
def test_another_takes_video_is_refused_unless_forced(tracks, model, offset):
    radar, lips = tracks
    other = shown(lips, np.arange(len(lips.times) - 75)[::-1])
    with pytest.raises(rs.RadarSpeechError, match=r"video is of this take.*--force"):
        rs.recover(radar, other, model, offset=offset)
    assert rs.recover(radar, other, model, offset=offset, force=True).speech.samples.any()


def test_another_persons_face_is_refused(tracks, model):
    radar, lips = tracks
    stranger = replace(lips, crops=255 - lips.crops[:, ::-1])
    with pytest.raises(rs.RadarSpeechError, match=r"model is of this speaker|mouth is still"):
        rs.recover(radar, stranger, model, offset=0)


@pytest.mark.parametrize("frozen_from", [0, 350])
def test_a_frozen_picture_is_refused_even_if_the_start_is_right(tracks, model, frozen_from):
    radar, lips = tracks
    with pytest.raises(rs.RadarSpeechError, match=r"freeze|do not go with the voice at 1\d\."):
        rs.recover(radar, shown(lips, np.arange(len(lips.times)).clip(max=frozen_from)), model, offset=0)


def test_a_clock_that_jumps_is_refused_with_the_stretch(tracks, model):
    radar, lips = tracks
    jumped = shown(lips, np.delete(np.arange(len(lips.times)), range(400, 412)))
    with pytest.raises(rs.RadarSpeechError, match=r"do not go with the voice at 1\d\.\d-2\d\.\d s"):
        rs.recover(radar, jumped, model, offset=0)


@pytest.mark.parametrize("offset", [0.5, -0.5, 500])
def test_a_wrong_offset_is_refused_with_a_better_one(tracks, model, offset):
    with pytest.raises(rs.RadarSpeechError, match=r"lips fit the voice at offset [-+]0\.0[01]"):
        rs.recover(*tracks, model, offset=offset)


def test_a_radar_file_is_refused_if_it_ends_before_the_speech_does(tracks, model):
    radar, lips = tracks
    with pytest.raises(rs.RadarSpeechError, match=r"radar file ends at 12\.0 s"):
        rs.recover(radar.frames(slice(1200)), lips, model, offset=0)
    assert rs.recover(radar.frames(slice(-250)), lips, model, offset=0).speech.duration == lips.duration


def test_speech_that_the_radar_missed_is_named(tracks, model):
    radar, lips = tracks
    with pytest.warns(
        rs.RadarSpeechWarning, match=r"lips move with no voice in the radar, first at 1[2-4]\."
    ):
        rs.recover(replace(radar, f0=np.where(radar.times < 12, radar.f0, np.nan)), lips, model, offset=0)


def test_a_cough_in_a_pause_is_silent_and_leaves_the_level_alone(tracks, model):
    radar, lips = tracks
    cough = np.abs(radar.times - (radar.times[-1] - 1.5)) < 0.12
    coughed = rs.PitchTrack(
        radar.times, np.where(cough, 90, radar.f0), np.where(cough, 10 * radar.level.max(), radar.level)
    )
    clean = rs.recover(radar, lips, model, offset=0).speech.samples
    with pytest.warns(rs.RadarSpeechWarning, match="mouth is still"):
        np.testing.assert_allclose(
            rs.recover(coughed, lips, model, offset=0).speech.samples, clean, atol=1e-3
        )
    forced = rs.recover(coughed, lips, model, offset=0, force=True).speech.samples
    assert forced[:-48_000].std() == pytest.approx(clean[:-48_000].std(), rel=0.1)


def test_a_radar_that_took_motion_for_voice_gives_no_babble(tracks, model):
    radar, lips = tracks
    steps = np.sin(2 * np.pi * 1.8 * radar.times) > 0.4
    with pytest.raises(rs.RadarSpeechError, match="do not go with the voice"):
        rs.recover(rs.PitchTrack(radar.times, np.where(steps, 110, np.nan)), lips, model, offset=0)


def test_the_command_reads_the_notes_beside_a_pair_and_writes_no_wav_unless_forced(
    cli, samples, sample_model, tmp_path
):
    radar, video = (shutil.copy(samples / f"test/take09{end}", tmp_path) for end in (".radar.wav", ".mp4"))
    (tmp_path / "take09.take.json").write_text(json.dumps({"version": 1, "offset_s": 0.9}))
    command = ("recover", radar, video, "-m", sample_model, "-o", tmp_path / "out")
    assert "take09: The lips fit the voice at" in cli(*command, status=1).stderr
    assert not (tmp_path / "out/take09.wav").exists()
    assert "offset +0.900 s" in cli(*command, "--force").stdout
