"""The protocol's results as CSV files and a picture."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from types import NoneType

import numpy as np
from matplotlib.figure import Figure

from radarspeech.deep.multimodal.probes import Probe
from radarspeech.deep.multimodal.protocol import Fold, Score
from radarspeech.deep.multimodal.wav2vec import centre_similarity
from radarspeech.errors import RadarSpeechError, require_list, require_type
from radarspeech.io import kinds
from radarspeech.io.output import Output, check_outputs
from radarspeech.io.tables import table_kind, write_table
from radarspeech.plots.figures import new_figure, save_figure

EVERYONE = "all"
ACCURACIES = ("whisper_stock_percent", "whisper_tuned_percent")
SUMMARY = (
    *("condition", "kind", "group", "trials"),
    *ACCURACIES,
    *("content_similarity", "speaker_similarity", "joint_similarity"),
)
TABLES = {
    "summary.csv": SUMMARY,
    "trials.csv": ("condition", "trial", "speaker", "content", *ACCURACIES, "similarity"),
    "probes.csv": ("condition", "layer", "accuracy_percent"),
    "confusion.csv": ("condition", "layer", "said", "answer", "count"),
}
PICTURE = "confusion.png"
REPORT_FILES = (*TABLES, PICTURE)

Row = list[str | float]


def report_outputs(folder: str | Path) -> list[Output]:
    """List the files that `write_results` writes, each with its kind."""
    tables: list[Output] = [(Path(folder, name), table_kind(header)) for name, header in TABLES.items()]
    return [*tables, (Path(folder, PICTURE), kinds.FIGURE)]


def write_results(
    folder: str | Path,
    folds: Sequence[Fold],
    *,
    groups: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> list[Row]:
    """Write the results of `run_protocol` as four CSV files and a picture.

    Parameters
    ----------
    folder : str or Path
        Gets ``summary.csv``, ``trials.csv``, ``probes.csv``, ``confusion.csv`` and ``confusion.png``.
    folds : sequence of Fold
        Those that are finished.
    groups : mapping of str to str, optional
        Each speaker's group; adds results for each group.
    overwrite : bool
        Replace a file even if it is no earlier result of the same kind.

    Returns
    -------
    list of list
        The rows of ``summary.csv``.

    Examples
    --------
    >>> from radarspeech import deep
    >>> folds = deep.run_protocol(trials, experiment=deep.Experiment())  # doctest: +SKIP
    >>> rows = deep.write_results("results", folds)  # doctest: +SKIP
    """
    require_type("folder", folder, str, PathLike)
    require_type("groups", groups, Mapping, NoneType)
    check_outputs(report_outputs(folder), overwrite=overwrite)
    if not (folds := require_list("folds", folds, Fold)):
        raise RadarSpeechError("There are no folds; give those that run_protocol yields.")
    scores = [score for fold in folds for score in fold.scores]
    probes = {key: sum((fold.probes[key] for fold in folds), Probe([], [])) for key in folds[0].probes}
    summary = summarize(scores, groups=groups or {})
    accuracies: list[Row] = [[*key, probe.accuracy] for key, probe in probes.items()]
    confusions: list[Row] = [
        [*key, probe.labels[said], probe.labels[answer], count]
        for key, probe in probes.items()
        for (said, answer), count in np.ndenumerate(probe.confusion)
        if count
    ]
    contents = (summary, list(map(_row, scores)), accuracies, confusions)
    for (name, header), rows in zip(TABLES.items(), contents, strict=True):
        write_table(Path(folder, name), header, rows, overwrite=overwrite)
    ablation = [(condition, probe) for (condition, layer), probe in probes.items() if layer == "BiLSTM"][-2:]
    save_figure(Path(folder, PICTURE), plot_confusions(dict(ablation)), overwrite=overwrite)
    return summary


def summarize(scores: Sequence[Score], *, groups: Mapping[str, str]) -> list[Row]:
    """Return a row of `SUMMARY` for each condition and kind: for everyone, and then for each group."""
    cells = defaultdict(list)
    for score in scores:
        cells[score.condition, score.trial.kind, EVERYONE].append(score)
    for score in scores:
        if (group := groups.get(score.trial.speaker)) and group != EVERYONE:
            cells[score.condition, score.trial.kind, group].append(score)
    return [[*key, len(own), *_figures(own)] for key, own in cells.items()]


def plot_confusions(probes: Mapping[str, Probe]) -> Figure:
    """Draw confusion matrices side by side, each row as shares of what was said."""
    figure = new_figure(width=1 + 7.5 * len(probes), height=8)
    axes = figure.subplots(1, len(probes), squeeze=False)[0]
    for ax, (title, probe) in zip(axes, probes.items(), strict=True):
        counts = probe.confusion
        image = ax.imshow(
            100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), "Blues", vmin=0, vmax=100
        )
        ax.set_xticks(range(len(counts)), probe.labels, rotation=90, fontsize=8, parse_math=False)
        ax.set_yticks(range(len(counts)), probe.labels, fontsize=8, parse_math=False)
        ax.set(title=f"{title}: {probe.accuracy:.1f} % right", xlabel="Answer of the probe", ylabel="Said")
    figure.colorbar(image, ax=axes, shrink=0.6, label="Share of what was said, %")
    return figure


def _figures(scores: list[Score]) -> list[float]:
    accuracies = np.ma.masked_invalid([[score.stock_accuracy, score.tuned_accuracy] for score in scores])
    recovered = np.array([score.embedding for score in scores])
    original = np.array([score.original_embedding for score in scores])
    contents, speakers = [score.trial.content for score in scores], [score.trial.speaker for score in scores]
    return accuracies.mean(axis=0).filled(np.nan).tolist() + [
        centre_similarity(recovered, original=original, classes=classes)
        for classes in (contents, speakers, list(zip(contents, speakers, strict=True)))
    ]


def _row(score: Score) -> Row:
    trial, cosine = score.trial, float(score.embedding @ score.original_embedding)
    return [
        score.condition,
        trial.name,
        trial.speaker,
        trial.content,
        score.stock_accuracy,
        score.tuned_accuracy,
        cosine,
    ]
