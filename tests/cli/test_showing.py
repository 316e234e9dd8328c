"""The options that write figures, pages and Praat files, and the scoring of a listening test."""

import csv
import os

import parselmouth
import pytest
from matplotlib.image import imread

import radarspeech as rs


def test_recover_writes_praat_files_and_a_figure(cli, samples, sample_model, tmp_path):
    take = rs.find_takes(samples / "test")[0]
    cli(
        "recover",
        take.radar,
        take.video,
        "-m",
        sample_model,
        "-o",
        tmp_path,
        "--praat",
        "--plot-format",
        "pdf",
    )
    for kind in ("PitchTier", "FormantGrid", "TextGrid"):
        assert parselmouth.read(str(tmp_path / f"take09.{kind}")).class_name == kind
    assert (tmp_path / "take09.recovery.pdf").read_bytes().startswith(b"%PDF")


def test_pitch_and_lips_save_figures_in_the_format_asked_for(cli, samples, tmp_path):
    take = rs.find_takes(samples / "test")[0]
    cli("pitch", take.radar, "--plot", "--modes", "--plot-format", "svg", "--text-grid", cwd=tmp_path)
    cli("lips", take.video, "--plot-format", "svg", cwd=tmp_path)
    labels = {"radar.pitch": "Frequency (Hz)", "radar.modes": "Centre of the mode", "lips": "Confidence"}
    for name, label in labels.items():
        assert label in (tmp_path / f"take09.{name}.svg").read_text()
    assert parselmouth.read(str(tmp_path / "take09.radar.TextGrid")).class_name == "TextGrid"


def test_evaluate_writes_figures_and_a_listening_test(cli, samples, sample_model, tmp_path):
    options = ("--plots", "figures", "--plot-format", "svg", "--listening-test", "t.html", "--scale", 4)
    cli("evaluate", samples / "test", "-m", sample_model, *options, "--most", 1, "-j", 1, cwd=tmp_path)
    figures = sorted((tmp_path / "figures").iterdir())
    assert [path.suffixes for path in figures] == [[".signals", ".svg"], [".tracks", ".svg"]]
    assert all("<svg" in path.read_text() for path in figures)
    page = (tmp_path / "t.html").read_text()
    assert page.count("data:audio/wav") == 3
    assert "Intelligible and natural" in page


def test_a_page_is_never_written_over_another_kind_of_file(cli, samples, sample_model):
    result = cli("evaluate", samples / "test", "-m", sample_model, "--report", sample_model, status=1)
    assert "end the name with .html" in result.stderr


def test_mos_prints_saves_and_draws(cli, tmp_path):
    for listener, scores in {"a": (5, 2), "b": (4, 2), "c": (5, 3)}.items():
        rows = f"{listener},t,[b]mic,{scores[0]}\n{listener},t,récupéré,{scores[1]}\n"
        (tmp_path / f"{listener}.csv").write_text("listener,take,condition,score\n" + rows, "utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = cli(
        "mos",
        "a.csv",
        "b.csv",
        "c.csv",
        "-o",
        "mos.csv",
        "--plot",
        "mos.png",
        "--plot-size",
        5,
        2,
        "--dpi",
        100,
        cwd=tmp_path,
        env=ascii_only,
    ).stdout
    assert "[b]mic 4.67 of 5 3.23 to 5.00 3 3" in " ".join(shown.replace("|", " ").split())
    rows = csv.DictReader((tmp_path / "mos.csv").read_text("utf-8").splitlines())
    assert [float(row["mean"]) for row in rows] == pytest.approx([14 / 3, 7 / 3])
    assert imread(tmp_path / "mos.png").shape[:2] == (200, 500)
    assert "a.csv exists" in cli("mos", "-o", "a.csv", "b.csv", cwd=tmp_path, status=1).stderr
