"""``radarspeech commands`` on synthetic takes, whose commands are the vowels."""

import csv
import shutil

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the deep extra")

import radarspeech as rs
from radarspeech.deep import (
    NONE_OF_THESE,
    CommandModel,
    Segment,
    read_segments,
    recognise_commands,
    write_answers,
)
from radarspeech.deep.commands.mouth import MouthMotion
from radarspeech.deep.commands.recordings import sense
from radarspeech.deep.commands.timing import fit_timing
from radarspeech.pipeline.synthetic import VOWELS, babble, write_synthetic_take

NAMES = {"ah": "=open", "eh": "middle", "ee": "wide, thin", "oh": "rönd", "oo": "007"}
OFFSETS = {"a": 0.3, "b": -0.2, "c": 0.1, "unseen": 0.4}


def vowels_in(name, truth):
    segments = []
    for vowel, sound in VOWELS.items():
        held = np.isclose(truth.formants.frequencies[:, :2], [sound.f1, sound.f2]).all(axis=1)
        edges = truth.formants.times[np.flatnonzero(np.diff(held))].reshape(-1, 2)
        segments += [
            Segment(name, start, end, NAMES[vowel]) for start, end in edges.tolist() if end > start + 0.04
        ]
    return segments


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Silent videos with no microphone, and radars that start at unknown times."""
    folder, rng, segments = tmp_path_factory.mktemp("commands"), np.random.default_rng(0), []
    for name, offset in OFFSETS.items():
        truth = babble(utterances=2, syllables=10, rng=rng)
        write_synthetic_take(
            folder, name, truth=truth, offset=offset, sound_track=False, rng=rng
        ).microphone.unlink()
        segments += vowels_in(name, truth)
    for file, is_asked in (("known.csv", False), ("asked.csv", True)):
        own = [segment for segment in segments if (segment.take == "unseen") == is_asked]
        write_answers(folder / file, own, confidences=[1] * len(own))
    return folder


@pytest.fixture(scope="module")
def model(cli, folder):
    path = folder / "commands.safetensors"
    cli("commands", "train", folder, "--segments", folder / "known.csv", "--epochs", 40, "-j", 1, "-o", path)
    return path


def test_rows_come_back_in_order_with_labels_and_one_bad_take_stops_no_other(cli, folder, model, tmp_path):
    for path in folder.glob("unseen.*"):
        shutil.copy(path, tmp_path)
    shutil.copy(folder / "a.mp4", tmp_path / "broken.mp4")
    (tmp_path / "broken.radar.wav").write_bytes(b"RIFF")
    truth = [*read_segments(folder / "asked.csv"), Segment("unseen", 0.05, 0.2, NONE_OF_THESE)]
    rows = [
        f"{one.take};{one.start};{one.end}".replace(".", ",") for one in [Segment("broken", 1, 2), *truth]
    ]
    (tmp_path / "asked.csv").write_text("\r\n".join(["Monday", "Take;Start (s);End (s)", *rows]), "utf-8-sig")
    options = ["--segments", tmp_path / "asked.csv", "--model", model, "-j", 1, "-o", tmp_path / "out.csv"]
    assert "Left out broken" in cli("commands", "predict", tmp_path, *options, status=1).stderr

    failed, *answers = read_segments(tmp_path / "out.csv", labelled=False)
    assert failed == Segment("broken", 1, 2)
    assert [one.start for one in answers] == pytest.approx([one.start for one in truth])
    assert np.mean([ours.label == theirs.label for ours, theirs in zip(answers, truth, strict=True)]) > 0.8
    assert answers[-1].label == NONE_OF_THESE
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        assert "'=open" in {row["label"] for row in csv.DictReader(file)}


def test_offsets_are_found_with_no_sound(folder):
    sensed = {take.name: sense(take, use_sound_track=True) for take in rs.find_takes(folder)}
    mouth = MouthMotion.fit([sensed[name].lips for name in "abc"], np.random.default_rng(0))
    recordings = {name: one.described(mouth) for name, one in sensed.items()}
    timing = fit_timing(
        {name: recordings[name] for name in "abc"}, segments=read_segments(folder / "known.csv")
    )
    found = {name: timing.placed(recording).clock.offset for name, recording in recordings.items()}
    assert found == pytest.approx(OFFSETS, abs=0.06)
    with pytest.raises(rs.RadarSpeechError, match="give --offset"):
        fit_timing(recordings, segments=[])


def test_a_sound_track_gives_the_offset_only_when_it_may_be_read(tmp_path):
    take = write_synthetic_take(tmp_path, "take", offset=0.37, rng=np.random.default_rng(0))
    assert sense(take, use_sound_track=True).clock.offset == pytest.approx(0.37, abs=0.02)
    assert sense(take, use_sound_track=False).clock is None


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,2,1,go", "line 2: a from 2 to 1 s is no stretch"),
        ("a,,1,go", "line 2: .* no stretch"),
        ("a,1,2,", "line 2: The label is empty"),
        ("a,0:01,2,go", "line 2: start_s is '0:01'"),
        ("a.mp4,1,2,go", "a take 'a.mp4', which is not there"),
        ("a,1200,1500,go", "passes the video's end"),
    ],
)
def test_a_bad_row_is_named(folder, model, tmp_path, row, message):
    (tmp_path / "rows.csv").write_text(f"take,start_s,end_s,label\n{row}\n")
    with pytest.raises(rs.RadarSpeechError, match=message):
        recognise_commands(folder, segments=read_segments(tmp_path / "rows.csv"), model=model)


def test_files_serve_as_well_as_what_is_read_from_them(folder, model):
    table = folder / "asked.csv"
    values = {"segments": read_segments(table), "model": CommandModel.load(model)}
    from_values = recognise_commands(rs.find_takes(folder), **values)
    assert recognise_commands(folder, segments=table, model=model) == from_values


def test_labels_that_differ_only_in_case_are_pointed_out(tmp_path):
    (tmp_path / "rows.csv").write_text("take,start_s,end_s,label\na,1,2,Go\na,2,3,stop\na,3,4,go\n")
    with pytest.warns(rs.RadarSpeechWarning, match="count as two commands"):
        read_segments(tmp_path / "rows.csv")


def test_the_segments_are_never_written_over(cli, folder, model):
    table = folder / "asked.csv"
    result = cli("commands", "predict", folder, "--segments", table, "--model", model, "-o", table, status=1)
    assert "never written over" in result.stderr
