import numpy as np
import pytest

from radarspeech.errors import RadarSpeechError
from radarspeech.io.video import read_frames, write_video
from radarspeech.lips.overlay import write_overlay
from radarspeech.signals import LipTrack


@pytest.fixture
def grey_video(tmp_path):
    write_video(tmp_path / "a.mp4", np.full((3, 240, 320, 3), 128, np.uint8), times=[0, 0.1, 0.5])
    return tmp_path / "a.mp4"


def test_the_outline_is_drawn_where_the_track_says_and_only_there(tmp_path, grey_video):
    track = LipTrack([0, 0.1, 0.5], [80, 80, np.nan], 30, (200, 150), roll=[0, np.pi / 2, 0])
    write_overlay(tmp_path / "overlay.mp4", video=grey_video, track=track)
    frames = list(read_frames(tmp_path / "overlay.mp4"))
    level, on_end, missing = (np.argwhere(frame.picture[..., 1] > 165)[:, ::-1] for frame in frames)
    assert [frame.time for frame in frames] == pytest.approx(track.times)
    assert [*level.min(axis=0), *level.max(axis=0)] == pytest.approx([160, 135, 240, 165], abs=1.5)
    assert np.ptp(on_end, axis=0) == pytest.approx([30, 80], abs=2)
    assert not len(missing)


@pytest.mark.parametrize("rows", [2, 4])
def test_the_track_of_another_video_is_refused(tmp_path, grey_video, rows):
    with pytest.raises(RadarSpeechError, match="a row for each frame"):
        write_overlay(tmp_path / "overlay.mp4", video=grey_video, track=LipTrack(range(rows), 80, 30, 100))
    assert not (tmp_path / "overlay.mp4").exists()


def test_the_video_itself_is_never_written_over(grey_video):
    with pytest.raises(RadarSpeechError, match="is an input"):
        write_overlay(grey_video, video=grey_video, track=LipTrack(range(3), 80, 30, 100))
