"""Tracks that Praat itself wrote."""

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

import radarspeech as rs


@pytest.fixture(scope="module")
def sound(samples):
    return parselmouth.Sound(str(samples / "test/take09.mic.wav"))


@pytest.mark.parametrize(
    "command", ["Save as text file", "Save as short text file", "Save as PitchTier spreadsheet file"]
)
def test_a_pitch_tier_keeps_its_pauses(sound, tmp_path, command):
    pitch = sound.to_pitch(time_step=0.01)
    call(call(pitch, "Down to PitchTier"), command, str(tmp_path / "a.PitchTier"))
    f0 = pitch.selected_array["frequency"]
    truth = rs.PitchTrack(pitch.xs(), np.where(f0, f0, np.nan))
    assert rs.compare_pitch(rs.read_pitch(tmp_path / "a.PitchTier"), truth).frames_wrong < 2


def test_a_drawn_pitch_tier_is_a_line_between_its_points(tmp_path):
    tier = call("Create PitchTier", "melody", 0, 1)
    for time, f0 in [(0.2, 100), (0.6, 200)]:
        call(tier, "Add point", time, f0)
    tier.save(str(tmp_path / "a.PitchTier"))
    np.testing.assert_allclose(
        rs.read_pitch(tmp_path / "a.PitchTier").f0[[10, 40, 90]], [np.nan, 150, np.nan]
    )
    tier.save(str(tmp_path / "b.PitchTier"), "BINARY")
    with pytest.raises(rs.RadarSpeechError, match=r"b\.PitchTier.*Save as text file"):
        rs.read_pitch(tmp_path / "b.PitchTier")


def test_listings(tmp_path):
    (tmp_path / "f0.txt").write_text("Time_s   F0_Hz\n0.02   --undefined--\n0.03   120.5\n")
    np.testing.assert_array_equal(rs.read_pitch(tmp_path / "f0.txt").f0, [np.nan, 120.5])
    rows = ["Time_s F1_Hz F2_Hz F3_Hz", "0 500 1000 --undefined--", "1 500 --undefined-- --undefined--"]
    (tmp_path / "f.txt").write_text("\n".join([*rows, "2 500 1200 --undefined--"]).replace(" ", "   "))
    assert rs.read_formants(tmp_path / "f.txt").frequencies.tolist() == [
        [500, 1000],
        [500, 1100],
        [500, 1200],
    ]


@pytest.mark.parametrize("separator", ["comma", "tab"])
def test_a_table_of_formants(sound, tmp_path, separator):
    formant = sound.to_formant_burg()
    table = call(formant, "Down to Table", False, True, 6, False, 3, True, 3, True)
    call(table, f"Save as {separator}-separated file", str(tmp_path / "a.txt"))
    track = rs.read_formants(tmp_path / "a.txt")
    for k, column in enumerate(track.frequencies.T, start=1):
        truth = np.array([formant.get_value_at_time(k, time) for time in formant.xs()])
        assert np.nanmedian(np.abs(column - truth)) < 0.01
