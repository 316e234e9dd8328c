import os

import numpy as np
import pytest

from radarspeech.io.tracks import read_lips
from radarspeech.io.video import read_frames, write_video
from tests.lips.filming import speaking


@pytest.fixture
def sizes(tmp_path):
    """Write face.mp4 and wall.mp4, and return the true lip sizes of the first."""
    pictures, sizes = speaking()
    write_video(tmp_path / "face.mp4", pictures)
    write_video(tmp_path / "wall.mp4", np.full((3, 120, 160, 3), 140, np.uint8))
    return sizes


def test_track_plot_and_overlay_are_written_under_a_progress_bar(cli, tmp_path, sizes):
    terminal = {**os.environ, "FORCE_COLOR": "1", "TERM": "xterm"}
    result = cli("lips", "face.mp4", "-o", "out", "--plot", "--overlay", cwd=tmp_path, env=terminal)
    assert "lips in 25 of 25 frames" in result.stdout
    assert "Tracking lips" in result.stderr
    assert read_lips(tmp_path / "out/face.csv").height == pytest.approx(sizes[:, 1], abs=2)
    assert (tmp_path / "out/face.lips.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(read_frames(tmp_path / "out/face.overlay.mp4"))) == 25


def test_videos_that_fail_are_named_and_the_others_are_done(cli, tmp_path, sizes):
    result = cli("lips", "wall.mp4", "absent.mp4", "face.mp4", "-o", "out", cwd=tmp_path, status=1)
    assert "No face with a visible mouth was found in wall.mp4" in result.stderr
    assert "--region" in result.stderr
    assert "absent.mp4: no such file" in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["face.csv"]


def test_a_region_and_the_papers_method(cli, tmp_path, sizes):
    cli("lips", "face.mp4", "--region", 125, 145, 70, 46, "--method", "paper", cwd=tmp_path)
    assert np.abs(read_lips(tmp_path / "face.csv").width - sizes[:, 0]).mean() < 3


def test_a_capture_with_the_videos_name_is_not_written_over(cli, tmp_path, sizes):
    (tmp_path / "face.csv").write_text("i,q\n0.1,0.2\n")
    assert "is no lip track" in cli("lips", "face.mp4", cwd=tmp_path, status=1).stderr
    assert (tmp_path / "face.csv").read_text() == "i,q\n0.1,0.2\n"
