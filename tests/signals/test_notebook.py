"""What every value can do: print briefly, be cut, become a table, and keep its arrays to itself."""

import base64
import csv
import io
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs
from radarspeech.signals import sealed

TIMES = np.arange(201) / 100
RAMP = np.arange(2000) / 1000  # each sample is its own time
TRACKS = [
    rs.PitchTrack(TIMES, 100 + TIMES),
    rs.LipTrack(TIMES, 100 + TIMES, 20, crops=np.zeros((201, 4, 4, 3), np.uint8)),
    rs.FormantTrack(TIMES, np.c_[100 + TIMES, 1500 + TIMES]),
]
VALUES = [*TRACKS, rs.Audio(RAMP, 1000), rs.Capture(RAMP + 2j, np.int64(1000), rs.Audio(-RAMP, 1000))]


def named(value):
    return type(value).__name__


@pytest.mark.parametrize("value", VALUES, ids=named)
def test_a_value_prints_as_a_line(value):
    assert re.fullmatch(rf"<{named(value)}: .*2\.00 s.{{,60}}>", repr(value))


@given(first=st.integers(0, 150), length=st.integers(1, 100))
def test_what_is_cut_alike_stays_on_one_clock(first, length):
    start, end = first / 100, (first + length) / 100
    capture = VALUES[-1].cut(start, end)
    assert capture.samples[0].real == -capture.microphone.samples[0] == pytest.approx(start)
    assert capture.duration == pytest.approx(min(end, 2) - start)
    for track in TRACKS:
        times, values, *_ = track.cut(start, end).columns().values()
        assert (times[0], times[-1]) == pytest.approx((0, capture.duration))
        assert values == pytest.approx(100 + start + times)
        assert track.cut(start, end, keep_times=True).times[0] == start
    assert len(TRACKS[1].cut(start, end).crops) == len(times)


@pytest.mark.parametrize("track", TRACKS, ids=named)
def test_a_tracks_table_is_its_csv_file(track, tmp_path):
    pytest.importorskip("pandas", reason="needs pandas, from the test extra")
    rs.write_track(tmp_path / "a.csv", track)
    table = track.to_pandas()
    header, *rows = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    assert list(table) == header
    np.testing.assert_allclose(table, [[float(cell or "nan") for cell in row] for row in rows])


def test_a_captures_table_has_each_channel():
    pytest.importorskip("pandas", reason="needs pandas, from the test extra")
    assert VALUES[-1].to_pandas().iloc[500].to_dict() == {"time_s": 0.5, "i": 0.5, "q": 2, "mic": -0.5}


def test_without_pandas_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(rs.RadarSpeechError, match="pip install pandas"):
        TRACKS[0].to_pandas()


def test_a_faint_vibration_plays_loud_at_a_rate_that_browsers_take():
    page = rs.Audio(1e-4 * np.sin(2 * np.pi * 200 * np.arange(2000 * 70) / 2000), 2000)._repr_html_()
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', page)[1])))
    assert (rate, len(samples), np.abs(np.fft.rfft(samples[:rate])).argmax()) == (8000, 60 * 8000, 200)
    assert np.abs(samples).max() > 0.8
    assert "first 60 s" in page


def test_the_callers_array_is_copied_and_a_sealed_one_is_not():
    mine, crops = np.ones(100), np.zeros((201, 4, 4, 3), np.uint8)
    view = mine.view()
    view.flags.writeable = False
    for kind in (rs.Audio, rs.Capture):
        assert not any(np.shares_memory(kind(given, 1000).samples, mine) for given in (mine, view))
    assert mine.flags.writeable
    lips = replace(TRACKS[1], crops=crops)
    assert not np.shares_memory(lips.crops, crops)
    assert np.shares_memory(replace(lips, roll=1).crops, lips.crops)
    assert np.shares_memory(rs.Audio(sealed(mine), 1000).cut(0.01).samples, mine)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: rs.Audio(RAMP, "8000"),
        lambda: rs.Audio([[1], [1, 2]], 8000),
        lambda: rs.Audio(RAMP, 1000).resampled(0),
        lambda: rs.Audio(RAMP, 1000).normalized("loud"),
        lambda: rs.Audio(RAMP, 1000).cut(3, 4),
        lambda: rs.Capture(RAMP, 1000, RAMP),
        lambda: rs.Capture.from_iq(["a"], ["b"], 8000),
        lambda: rs.PitchTrack("times", 100),
        lambda: rs.PitchTrack(TIMES, {"f0": 100}),
        lambda: rs.PitchTrack(TIMES, 100j),
        lambda: rs.PitchTrack.join([]),
        lambda: rs.PitchTrack.join(TRACKS),
        lambda: rs.LipTrack(TIMES, 50, 20, crops=[1]),
        lambda: rs.FormantTrack(TIMES, [[500], [500, 900]]),
        lambda: TRACKS[0].cut(1, 0.5),
        lambda: TRACKS[0].cut("1"),
        lambda: TRACKS[0].cut(5),
        lambda: rs.compare_pitch(TRACKS[0], RAMP),
    ],
)
def test_misuse_is_named(misuse):
    with pytest.raises(rs.RadarSpeechError):
        misuse()
