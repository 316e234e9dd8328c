import os
import threading
from contextlib import closing
from itertools import islice

import pytest

import radarspeech as rs
from radarspeech.live import camera as cameras
from radarspeech.live.camera import Camera, Picture, filming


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


def test_a_camera_that_is_plugged_back_in_carries_on(monkeypatch):
    attempts, closed, is_back = [], [], threading.Event()

    class LooseCable:
        def __init__(self, source):
            attempts.append(source)
            if len(attempts) == 2:
                raise rs.RadarSpeechError("cannot be opened")

        def frames(self):
            yield Picture(len(attempts), None)
            if len(attempts) == 1:
                raise rs.RadarSpeechError("gives no more pictures")

        def close(self):
            closed.append(self)
            if len(closed) == 2:
                is_back.set()

    monkeypatch.setattr(cameras, "Camera", LooseCable)
    monkeypatch.setattr(cameras, "_RETRY_S", 0.001)
    with filming(0) as pictures:
        assert is_back.wait(60)
    assert [picture.time for picture in pictures] == [1, 3]
