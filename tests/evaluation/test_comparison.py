import csv
import warnings
from dataclasses import replace

import numpy as np
import parselmouth
import pytest
import soundfile
from scipy import stats

import radarspeech as rs
from radarspeech.evaluation.comparison import ComparedCapture
from radarspeech.evaluation.pairs import as_pairs
from radarspeech.evaluation.references import Reference, line_up
from tests.radar.voices import columns, held, microphone, sentence, simulated

VOICE = sentence()
OTHER = replace(VOICE, f0=130 * (1 + 0.15 * np.sin(11 * VOICE.times)) * VOICE.f0 / VOICE.f0)


@pytest.fixture(scope="module")
def capture():
    return simulated(VOICE).capture


def sound(voice):
    return rs.Audio(microphone(voice), 8000)


def compared(*pairs, **options):
    with warnings.catch_warnings(action="ignore", category=rs.RadarSpeechWarning):
        return rs.compare(pairs, **{"trackers": ["default"], "jobs": 1} | options)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_command_on_a_folder_of_every_kind_of_reference(cli, capture, tmp_path):
    for name in ("late", "truth", "wrong", "lone"):
        soundfile.write(tmp_path / f"{name}.radar.wav", columns(capture), 8000)
    soundfile.write(tmp_path / "late.mic.flac", microphone(VOICE)[4000:], 8000)
    soundfile.write(tmp_path / "wrong.mic.wav", microphone(OTHER), 8000)
    rs.write_track(tmp_path / "truth.truth.csv", VOICE)
    (tmp_path / "mine.py").write_text(
        "import radarspeech as rs\ndef flat(capture): return rs.PitchTrack([0, capture.duration], 400)"
    )
    options = ("--tracker", "praat", "--tracker", "mine.py:flat", "--most", 1, "-j", 1)
    result = cli("compare", ".", "-o", "out", *options, cwd=tmp_path, status=1)

    assert "Scored 2 of 4" in result.stdout
    assert "wrong: Not scored. The reference (Praat on wrong.mic.wav) does not match" in result.stderr
    rows = {(row["take"], row["tracker"]): row for row in rows_of(tmp_path / "out/summary.csv")}
    assert len(rows) == 8
    assert float(rows["late", "praat"]["offset_s"]) == pytest.approx(0.5, abs=0.01)
    assert (rows["truth", "flat"]["ffe_percent"], rows["truth", "flat"]["offset_s"]) == ("100", "0")
    assert not rows["wrong", "praat"]["ffe_percent"]
    assert "no reference" in rows["lone", "praat"]["note"]
    saved = [rs.read_pitch(tmp_path / f"out/tracks/late.{name}.csv") for name in ("praat", "reference")]
    assert rs.compare_pitch(*saved).ffe == pytest.approx(float(rows["late", "praat"]["ffe_percent"]))
    assert float(rows["late", "praat"]["ffe_percent"]) < 8
    radar, heard = (
        parselmouth.praat.call(parselmouth.read(str(path)), "To Matrix").values[0]
        for path in (tmp_path / f"out/tracks/late.{name}.PointProcess" for name in ("radar", "microphone"))
    )
    assert np.median(np.abs(radar[:, None] - heard).min(axis=1)) < 0.5 / 130
    assert [row["signal"] for row in rows_of(tmp_path / "out/voice.csv")] == ["radar", "microphone", "radar"]


def test_earlier_results_are_replaced_and_a_users_file_is_not(capture, tmp_path):
    pair, options = rs.Pair("a", capture.cut(0, 1), sound(VOICE).cut(0, 1)), {"output": tmp_path, "dpi": 40}
    compared(pair, **options)
    compared(pair, **options)
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(rs.RadarSpeechError, match=r"summary\.csv exists"):
        compared(pair, **options)
    assert (tmp_path / "summary.csv").read_text() == "mine"


def test_with_nothing_to_score_the_summary_still_names_each_capture(tmp_path):
    comparison = compared(rs.Pair("a", tmp_path / "absent.wav"), output=tmp_path)
    assert "Scored 0 of 1" in str(comparison)
    assert "no such file" in rows_of(tmp_path / "summary.csv")[0]["note"]


def test_a_capture_with_no_voice_counts_against_the_tracker():
    empty = simulated(held(np.nan)).capture
    (result,) = compared(rs.Pair("a", empty, sound(VOICE))).scored
    assert result.errors("default").vde == pytest.approx(100 * VOICE.voiced.mean(), abs=4)
    assert "too little voice" in result.notes[0]


def test_a_track_that_praat_does_not_confirm_cannot_blame_the_reference():
    pair, reference = rs.Pair("a", "a.wav"), Reference(VOICE, "truth")
    assert line_up(pair, reference, [OTHER], witness=lambda: OTHER).mismatch
    lined_up = line_up(pair, reference, [OTHER], witness=lambda: held(np.nan))
    assert not lined_up.mismatch
    assert "so it counts" in lined_up.doubt
    assert len(lined_up.track.times) == len(VOICE.times)


def test_a_tracker_that_fails_counts_as_unvoiced_and_never_hears_the_microphone(capture):
    def cheat(capture):
        return rs.praat_pitch(capture.microphone)

    pair = rs.Pair("a", replace(capture, microphone=sound(VOICE)))
    (result,) = compared(pair, trackers={"ours": "default", "cheat": cheat, "array": np.real}).scored
    assert result.errors("ours").ffe < 8
    assert result.errors("cheat").within_50_cents == result.errors("array").within_50_cents == 0
    assert [fault.split()[:2] for fault in result.faults] == [["cheat", "failed,"], ["array", "failed,"]]


@pytest.mark.parametrize(
    ("reference", "offset", "message"),
    [
        (OTHER, None, "does not match"),
        (sound(VOICE), 0.45, "does not match"),
        (rs.Audio(np.zeros(24_000), 8000), None, "no voice in the reference"),
    ],
)
def test_a_wrong_reference_is_scored_only_by_force(capture, reference, offset, message):
    pairs = [rs.Pair("a", capture, reference, offset=offset)]
    for force in (False, True):
        with pytest.warns(rs.RadarSpeechWarning, match=message):
            assert len(rs.compare(pairs, trackers=["default"], force=force).scored) == force


@pytest.mark.parametrize(("shift", "found"), [(0.01, 0), (0.4, 0.4)])
def test_a_track_stays_on_the_captures_clock_unless_it_is_clearly_off(capture, shift, found):
    (result,) = compared(rs.Pair("a", capture, VOICE.cut(shift))).scored
    assert result.alignment.offset == pytest.approx(found, abs=0.004)


def test_pooling_counts_frames_and_equal_captures_give_students_interval():
    def result(frames, wrong):
        times = np.arange(frames) / 100
        tracks = {"x": rs.PitchTrack(times, np.where(np.arange(frames) < wrong, 200, 100))}
        tracks["y"] = rs.PitchTrack(times, np.where(np.arange(frames) < wrong - 5, np.nan, 100))
        return ComparedCapture("a", tracks, rs.PitchTrack(times, 100))

    trackers, wrong = {"x": "", "y": ""}, [20, 26, 23, 31, 25]
    assert rs.Comparison([result(100, 50), result(300, 10)], trackers).pooled("x")["ffe"].value == 15
    comparison = rs.Comparison([result(100, count) for count in wrong], trackers)
    assert comparison.pooled("x")["ffe"][1:] == pytest.approx(
        stats.ttest_1samp(wrong, 0).confidence_interval()
    )
    assert comparison.difference("x", "y") == pytest.approx((5, 5, 5))


def test_a_manifest_gives_names_offsets_and_stretches(capture, tmp_path):
    np.save(tmp_path / "a.npy", columns(capture))
    rs.write_track(tmp_path / "egg.csv", VOICE.cut(0.2))
    (tmp_path / "m.csv").write_text("take;radar;reference;offset_s;end_s\nfirst;a.npy;egg.csv;0,2;1\n")
    (row,) = rs.compare(tmp_path / "m.csv", trackers=["default"], rate=8000).rows()
    assert (row["take"], row["offset_s"], row["frames"]) == ("first", 0.2, 101)
    assert row["ffe_percent"] < 8


def test_which_reference_a_folder_gives(tmp_path):
    names = "a.radar.wav a.radar.csv a.truth.csv a.mic.wav B.RADAR.WAV b.mic.flac b.mp4 c.radar.wav c.mov"
    for name in names.split():
        (tmp_path / name).touch()
    found = {pair.name: pair.reference.name for pair in as_pairs(tmp_path)}
    assert found == {"a": "a.truth.csv", "B": "b.mic.flac", "c": "c.mov"}
    assert as_pairs(tmp_path, has_microphone=True)[-1].reference is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trackers": ["crepe"]}, "no tracker 'crepe'"),
        ({"trackers": {"../x": "default"}}, "no slash"),
        ({"trackers": ["default", "default"]}, "name of its own"),
        ({"praat": {"floor": 50}}, "no setting 'floor'"),
        ({"praat": {"method": "yin"}}, "no pitch method"),
        ({"plot_size": (900, 600)}, "inches"),
    ],
)
def test_bad_settings_are_refused_before_the_work(options, message):
    with pytest.raises(rs.RadarSpeechError, match=message):
        compared(rs.Pair("a", "absent.wav"), **options)
