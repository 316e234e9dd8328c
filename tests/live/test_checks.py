from dataclasses import replace

import numpy as np
import pytest

import radarspeech as rs
from radarspeech.io.video import write_video
from radarspeech.live.checks import check_take


@pytest.fixture
def take(samples):
    return rs.find_takes(samples / "test")[0]


def test_a_good_take_has_no_fault(take):
    assert check_take(take) == {}


@pytest.mark.parametrize(("gain", "advice"), [(0, "not muted"), (30, "gain down")])
def test_a_muted_or_clipped_microphone_is_named(take, tmp_path, gain, advice):
    speech = rs.read_audio(take.microphone)
    rs.write_audio(tmp_path / "a.wav", rs.Audio(np.clip(gain * speech.samples, -1, 1), speech.rate))
    assert advice in check_take(replace(take, microphone=tmp_path / "a.wav"))["microphone"]


def test_zeros_from_an_overflow_in_the_microphone_are_borne(take, tmp_path):
    speech = rs.read_audio(take.microphone)
    samples = speech.samples.copy()
    samples[8000 : 8000 + round(speech.rate / 100)] = 0
    rs.write_audio(tmp_path / "a.wav", rs.Audio(samples, speech.rate))
    assert check_take(replace(take, microphone=tmp_path / "a.wav")) == {}


def test_a_covered_camera_is_named(take, tmp_path):
    write_video(tmp_path / "a.mp4", np.zeros((5, 120, 160, 3), np.uint8))
    assert "only 0%" in check_take(replace(take, video=tmp_path / "a.mp4"))["mouth"]
