import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs
from radarspeech.io.tables import read_table, write_table


@given(st.integers(1, 30), st.integers(0, 99))
def test_tracks_come_back_as_they_were_written(tmp_path_factory, frames, seed):
    path, rng = tmp_path_factory.mktemp("track") / "a.csv", np.random.default_rng(seed)
    times, gaps = 7000 + np.arange(frames) / 100, np.where(rng.random(frames) < 0.3, np.nan, 1)

    def draw(*shape):
        return rng.uniform(1, 900, (frames, *shape))

    for track, read in [
        (rs.PitchTrack(times, draw() * gaps, draw() * 1e-9, rng.random(frames)), rs.read_pitch),
        (rs.LipTrack(times, draw() * gaps, draw() * gaps, draw(2), roll=rng.random(frames)), rs.read_lips),
        (
            rs.FormantTrack(times, draw(5), draw(5), draw(), draw(), draw(6), draw(2), draw(4)),
            rs.read_formants,
        ),
    ]:
        rs.write_track(path, track, overwrite=True)
        for name, values in vars(read(path)).items():
            if values is not None:
                np.testing.assert_allclose(values, getattr(track, name), rtol=1e-8)


@pytest.mark.parametrize(
    "text",
    [
        "time_s,f0_hz\n0.5,120.5\n1,\n",
        "\ufeffTime (s);F0 (Hz)\r\n0,5;120,5\r\n1;0\r\n;\r\n",
        "My track\n\nF0_HZ\ttime_s\tnote\n120.5\t0.5\ta\n--undefined--\t1\n",
        '"time_s", "f0_hz"\n"0.5", " 120.5 "\n\n1, NaN',
    ],
)
def test_a_track_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    track = rs.read_pitch(tmp_path / "a.csv")
    np.testing.assert_array_equal([track.times, track.f0], [[0.5, 1], [120.5, np.nan]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"time_s,f1_hz\n0,high\n", "line 2: f1_hz is 'high'"),
        (b'time_s,f1_hz\n0,"1,250"\n', "plain number"),
        (b"time_s,f1_hz\n0,5,120\n", "more cells"),
        (b"t,f\n0,1\n", "time_s, f1_hz"),
        (b"time_s,f1_hz\n", "no rows"),
        (b"time_s,f1_hz\n1,500\n0,500\n", "rise"),
        (b"time_s,f1_hz,f2_hz,b1_hz\n0,500,900,80\n", "lacks b2_hz"),
        ("time_s,f1_hz\n0,1\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(rs.RadarSpeechError, match=rf"a\.csv.*{message}"):
        rs.read_formants(tmp_path / "a.csv")


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "-x", 'a,"b"']
    write_table(tmp_path / "a.csv", ["take", "score"], [[name, -1.5] for name in names])
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "'=1+1,-1.5"
    assert read_table(tmp_path / "a.csv", required=["take"]).text("take") == names
