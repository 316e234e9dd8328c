import os
from contextlib import closing
from itertools import islice

import pytest

import radarspeech as rs
from radarspeech.live.camera import Camera


def test_a_camera_that_is_not_there_is_named_without_opencvs_own_warnings(capfd):
    with pytest.raises(rs.RadarSpeechError, match="Camera 87 cannot be opened"):
        Camera(87)
    os.write(2, b"heard again")
    assert capfd.readouterr().err == "heard again"


def test_a_file_plays_in_place_of_a_camera(samples):
    with closing(Camera(samples / "test/take09.mp4")) as camera:
        (first, picture), (second, _) = islice(camera.frames(), 2)
    assert second - first == pytest.approx(1 / 25)
    assert picture.shape[2] == 3
