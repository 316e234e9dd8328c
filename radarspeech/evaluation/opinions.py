"""Mean opinion scores from the ratings that the listening test saves."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from radarspeech.errors import RadarSpeechError, require_list, require_numbers
from radarspeech.io.tables import read_table

SCALES = {
    5: ("Bad", "Poor", "Fair", "Good", "Excellent"),
    4: ("Not intelligible", "Partly intelligible", "Intelligible", "Intelligible and natural"),
}
"""For each number of points, the meaning of a score of 1, 2 and so on."""

COLUMNS = ("listener", "take", "condition", "score")


class Rating(NamedTuple):
    """What one listener thought of one version of a take, from 1 to `scale`."""

    listener: str
    take: str
    condition: str
    score: float
    scale: int = 5


@dataclass(frozen=True)
class Opinion:
    """The mean opinion score of one condition.

    Attributes
    ----------
    mean : float
        Of the listeners' own means, so that each of them counts equally.
    low, high : float
        A 95 % interval, kept within the scale; NaN for a single rating. It treats both the listeners and
        the takes as samples, since ratings by one listener, or of one take, are not independent.
    listeners, ratings : int
        How many there were.
    scale : int
        The highest score.
    """

    mean: float
    low: float
    high: float
    listeners: int
    ratings: int
    scale: int


def read_ratings(paths: str | Path | Iterable[str | Path], *, scale: int | None = None) -> list[Rating]:
    """Read the ratings that a listening test saved.

    A rating that was saved twice counts once. Listeners and conditions are matched without regard to case.

    Parameters
    ----------
    paths : str or Path, or several
        CSV files with the columns ``listener``, ``take``, ``condition`` and ``score``, and optionally
        ``scale``. A row with no score is skipped.
    scale : {5, 4}, optional
        The number of points, for files that do not state it; by default 5.

    Returns
    -------
    list of Rating
        Named tuples of ``listener``, ``take``, ``condition``, ``score`` and ``scale``.

    Examples
    --------
    >>> with open("ratings.csv", "w") as file:
    ...     print("listener,take,condition,score", file=file)
    ...     print("A,take09,recovered,4", file=file)
    >>> rs.read_ratings("ratings.csv")
    [Rating(listener='A', take='take09', condition='recovered', score=4.0, scale=5)]
    """
    paths = require_list("paths", [paths] if isinstance(paths, str | PathLike) else paths, str, PathLike)
    if scale is not None:
        check_scale(scale)
    ratings: dict[tuple[str, ...], Rating] = {}
    spellings: dict[str, str] = {}

    def as_first_spelt(name: str) -> str:
        return spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)

    for path in paths:
        for place, row in _rows(path, scale):
            rating = row._replace(
                listener=as_first_spelt(row.listener), condition=as_first_spelt(row.condition)
            )
            earlier = ratings.setdefault(rating[:3], rating)
            if earlier != rating:
                raise RadarSpeechError(
                    f"{place}: {rating.listener} gave {rating.take} ({rating.condition}) {rating.score:g} of "
                    f"{rating.scale}, and before that {earlier.score:g} of {earlier.scale}; keep one, or "
                    "give each listener a name of their own."
                )
    return list(ratings.values())


def mean_opinion_scores(ratings: Sequence[Rating] | str | Path) -> dict[str, Opinion]:
    """Return the mean opinion score of each condition, the best first.

    Parameters
    ----------
    ratings : sequence of Rating, or str or Path
        From `read_ratings`, or a file for it to read. All must be on one scale.

    Returns
    -------
    dict of str to Opinion
        Each has the ``mean`` of the listeners' own means, a 95 % interval from ``low`` to ``high``, and the
        numbers of ``listeners`` and ``ratings``.

    Examples
    --------
    >>> with open("ratings.csv", "w") as file:
    ...     print("listener,take,condition,score", file=file)
    ...     print("A,take09,recovered,4", file=file)
    ...     print("B,take09,recovered,3", file=file)
    >>> rs.mean_opinion_scores("ratings.csv")["recovered"].mean
    3.5
    """
    ratings = read_ratings(ratings) if isinstance(ratings, str | Path) else ratings
    ratings = require_list("ratings", ratings, Rating)
    if not ratings:
        raise RadarSpeechError("There are no ratings; give files in which some scores are filled in.")
    if len({rating.scale for rating in ratings}) > 1:
        raise RadarSpeechError("Some ratings are on four points and some on five; score them apart.")
    conditions = sorted({rating.condition for rating in ratings})
    opinions = {name: _opinion([each for each in ratings if each.condition == name]) for name in conditions}
    return dict(sorted(opinions.items(), key=lambda pair: -pair[1].mean))


def check_scale(scale: float, *, place: str = "scale") -> int:
    """Return the number of points of a scale that exists."""
    require_numbers(scale=scale)
    if scale not in SCALES:
        raise RadarSpeechError(f"{place}: there is no scale of {scale:g} points; use 5 or 4.")
    return int(scale)


def _rows(path: str | Path, scale: int | None) -> Iterator[tuple[str, Rating]]:
    table = read_table(path, required=COLUMNS)
    names = zip(*map(table.text, COLUMNS[:3]), strict=True)
    for line, (listener, take, condition), score, stated in zip(
        table.lines, names, table.numbers("score"), table.numbers("scale"), strict=True
    ):
        place = f"{path}, line {line}"
        if np.isnan(score):
            continue  # the listener skipped it
        points = check_scale((scale or 5) if np.isnan(stated) else stated, place=place)
        if scale not in (None, points):
            raise RadarSpeechError(f"{place}: the file's scale is {points}, not {scale}; leave --scale out.")
        if not (listener and take and condition):
            raise RadarSpeechError(f"{place}: name the listener, the take and the condition.")
        if not 1 <= score <= points:
            raise RadarSpeechError(f"{place}: the score is {score:g}; give 1 to {points}.")
        yield place, Rating(listener, take, condition, float(score), points)


def _opinion(ratings: list[Rating]) -> Opinion:
    listeners, takes = _means(ratings, "listener"), _means(ratings, "take")
    mean, scale = float(np.mean(list(listeners.values()))), ratings[0].scale
    residuals = [each.score - listeners[each.listener] - takes[each.take] + mean for each in ratings]
    reach = _half_width([list(means.values()) for means in (listeners, takes) if len(means) > 1], residuals)
    low, high = np.clip([mean - reach, mean + reach], 1, scale).tolist()
    return Opinion(mean, low, high, len(listeners), len(ratings), scale)


def _means(ratings: list[Rating], field: str) -> dict[str, float]:
    groups = defaultdict(list)
    for rating in ratings:
        groups[getattr(rating, field)].append(rating.score)
    return {name: float(np.mean(scores)) for name, scores in groups.items()}


def _half_width(factors: list[list[float]], residuals: list[float]) -> float:
    """Student's interval for crossed random factors, given the means at each one's levels."""
    freedoms = np.array([len(means) - 1 for means in factors])
    variances = np.array([np.var(means, ddof=1) / len(means) for means in factors])
    if not variances.any():
        return 0.0 if factors else np.nan
    # The spread of each factor holds the noise of single ratings, which must count only once.
    noise = np.sum(np.square(residuals)) / max(len(residuals) - freedoms.sum() - 1, 1) / len(residuals)
    variance = max(variances.sum() - noise, variances.max())
    freedom = variances.sum() ** 2 / np.sum(variances**2 / freedoms)  # Welch and Satterthwaite
    return stdtrit(freedom, 0.975) * np.sqrt(variance)
