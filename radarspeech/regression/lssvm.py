"""Least-squares support vector regression, as scikit-learn estimators.

The model is ``y(x) = sum_i alpha_i K(x, x_i) + b`` with ``K = exp(-|x - x_i|^2 / (2 sigma^2))``. It minimises
``|w|^2 / 2 + gamma / 2 * sum(error^2)``, so a larger gamma fits closer and a larger sigma is smoother.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from radarspeech.errors import RadarSpeechError, require_integers
from radarspeech.regression.kernels import Expansion
from radarspeech.regression.projection import spread
from radarspeech.regression.solving import Problem, split_groups
from radarspeech.signals import Array

MAX_CENTERS = 20_000
FLOATS = [np.float64, np.float32]


class _WrongType(RadarSpeechError, TypeError):
    """scikit-learn's conventions call for a `TypeError`, and ours for a `RadarSpeechError`."""


class _NotFitted(RadarSpeechError, NotFittedError):
    """Likewise for `NotFittedError`."""


@contextmanager
def _own_errors() -> Iterator[None]:
    """Give the complaints of scikit-learn's checks as errors that both it and our users expect."""
    try:
        yield
    except NotFittedError as error:
        raise _NotFitted(str(error)) from error
    except TypeError as error:
        raise _WrongType(str(error)) from error
    except ValueError as error:
        raise RadarSpeechError(str(error)) from error


class _LSSVM(MultiOutputMixin, RegressorMixin, BaseEstimator):
    n_centers: int | None
    random_state: Any

    def predict(self, X: ArrayLike) -> Array:
        """Return the outputs for samples of shape (n, features), shaped like the targets of `fit`."""
        with _own_errors():
            check_is_fitted(self)
            x = validate_data(self, X, reset=False, dtype=FLOATS)
        outputs = self.expansion_.predict(x)
        return outputs[:, 0] if self._flat_target else outputs

    @_own_errors()
    def _validate(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        x, targets = validate_data(self, X, y, dtype=FLOATS, multi_output=True, y_numeric=True)
        self._flat_target = targets.ndim == 1
        return x, targets.reshape(len(x), -1).astype(float)

    def _choose_centers(self, x: Array) -> Array:
        if self.n_centers is not None:
            require_integers(n_centers=self.n_centers)
        count = len(x) if self.n_centers is None else min(len(x), self.n_centers)
        if not 1 <= count <= MAX_CENTERS:
            raise RadarSpeechError(
                f"An LSSVM takes 1 to {MAX_CENTERS} centres, not {count}; set n_centers=4000."
            )
        with _own_errors():
            rng = check_random_state(self.random_state)
        return x[np.sort(rng.choice(len(x), count, replace=False))]

    def _solve(self, problems: dict[float, Problem], centers: Array, gammas: Array, sigmas: Array) -> Self:
        alpha, bias = np.empty((len(centers), len(gammas)), centers.dtype), np.empty(len(gammas))
        for gamma, sigma in set(zip(gammas, sigmas, strict=True)):
            outputs = (gammas == gamma) & (sigmas == sigma)
            all_alpha, all_bias = problems[sigma].solve(gamma)
            alpha[:, outputs], bias[outputs] = all_alpha[:, outputs], all_bias[outputs]
        self.gamma_, self.sigma_ = gammas, sigmas
        self.expansion_ = Expansion(centers, alpha, bias, sigmas)
        return self


class LSSVMRegressor(_LSSVM):
    """An LSSVM with given settings.

    Parameters
    ----------
    gamma : float, or one for each output
        Weight of the errors against smoothness.
    sigma : float, or one for each output, optional
        Width of the kernel; by default the RMS distance of the samples from their mean.
    n_centers : int, optional
        With more samples than this, the kernel is centred on this many of them, drawn at random. Every
        sample still counts in the fit, which takes linear time. By default the solution is exact.
    random_state : int or RandomState
        For drawing the centres.

    Attributes
    ----------
    expansion_ : Expansion
        The fitted function: its ``centers``, ``alpha`` and ``bias``.
    gamma_, sigma_ : ndarray, shape (outputs,)
        The settings of each output; sigma is in the units of the features.

    Examples
    --------
    >>> x = np.linspace(0, np.pi, 50)[:, None]
    >>> model = rs.LSSVMRegressor(gamma=1000).fit(x, np.sin(x[:, 0]))
    >>> model.predict([[np.pi / 6], [np.pi / 2]]).round(2)
    array([0.5, 1. ])
    """

    def __init__(
        self,
        *,
        gamma: ArrayLike = 10.0,
        sigma: ArrayLike | None = None,
        n_centers: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.gamma = gamma
        self.sigma = sigma
        self.n_centers = n_centers
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples of shape (n, features) and targets of shape (n,) or (n, outputs)."""
        x, targets = self._validate(X, y)
        centers, outputs = self._choose_centers(x), targets.shape[1]
        sigmas = _per_output("sigma", spread(x) if self.sigma is None else self.sigma, outputs)
        problems = {sigma: Problem(x, targets, centers, sigma, [np.arange(len(x))]) for sigma in set(sigmas)}
        return self._solve(problems, centers, _per_output("gamma", self.gamma, outputs), sigmas)


class LSSVMRegressorCV(_LSSVM):
    """An LSSVM that chooses gamma and sigma by cross-validation over whole takes.

    Parameters
    ----------
    gammas : sequence of float
        The weights of the errors to try.
    sigmas : sequence of float
        The kernel widths to try, as multiples of the RMS distance of the samples from their mean.
    folds : int
        How many parts the takes are split into; at least 2.
    per_output : bool
        Choose for each output on its own, as the paper does, or one pair for all.
    n_centers, random_state
        As for `LSSVMRegressor`.

    Attributes
    ----------
    expansion_, gamma_, sigma_
        As for `LSSVMRegressor`.
    cv_errors_ : ndarray, shape (sigmas, gammas, outputs)
        Mean squared error on the samples that were left out.
    cv_predictions_ : ndarray, shape (n, outputs)
        Each sample as predicted, at the chosen settings, without its own fold.

    Examples
    --------
    >>> x = np.random.default_rng(0).uniform(0, np.pi, (60, 1))
    >>> takes = np.repeat(["a", "b", "c"], 20)
    >>> model = rs.LSSVMRegressorCV(folds=3).fit(x, np.sin(x[:, 0]), groups=takes)
    >>> model.gamma_  # with no noise, the closest fit wins
    array([100.])
    """

    def __init__(
        self,
        *,
        gammas: Sequence[float] = (0.1, 1, 10, 100),
        sigmas: Sequence[float] = (0.25, 0.5, 1, 2),
        folds: int = 5,
        per_output: bool = True,
        n_centers: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.gammas = gammas
        self.sigmas = sigmas
        self.folds = folds
        self.per_output = per_output
        self.n_centers = n_centers
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit as `LSSVMRegressor.fit` does. `groups` names the take of each sample.

        Neighbouring frames are near copies, so without `groups` a fold is a run of consecutive samples.
        """
        x, targets = self._validate(X, y)
        groups = np.arange(len(x)) if groups is None else np.asarray(groups)
        if groups.shape != (len(x),):
            raise RadarSpeechError(
                f"groups has shape {groups.shape}; name the take of each of {len(x)} samples."
            )
        require_integers(folds=self.folds)
        folds = split_groups(groups, self.folds)
        centers = self._choose_centers(x)
        gammas = _positive("gammas", self.gammas)
        sigmas = _positive("sigmas", self.sigmas) * spread(x)

        errors, lowest = [], np.full(targets.shape[1], np.inf)
        self.cv_predictions_, chosen = np.empty_like(targets), np.empty((2, targets.shape[1]))
        problems = {sigma: Problem(x, targets, centers, sigma, folds) for sigma in sigmas}
        for sigma in sigmas:
            for gamma, predictions in zip(gammas, problems[sigma].held_out(gammas), strict=True):
                errors.append(np.mean((predictions - targets) ** 2, axis=0))
                score = errors[-1] if self.per_output else np.full_like(lowest, errors[-1].mean())
                better = score < lowest
                lowest[better], chosen[:, better] = score[better], [[gamma], [sigma]]
                self.cv_predictions_[:, better] = predictions[:, better]
        self.cv_errors_ = np.reshape(errors, (len(sigmas), len(gammas), -1))
        return self._solve(problems, centers, chosen[0], chosen[1])


def _positive(name: str, values: ArrayLike) -> Array:
    numbers = np.atleast_1d(values)
    is_numeric = numbers.dtype.kind in "iuf" and numbers.ndim == 1 and numbers.size
    if not (is_numeric and np.all((numbers > 0) & (numbers < np.inf))):
        raise RadarSpeechError(f"{name} is {values!r}; give a positive number, or a list of them.")
    return numbers.astype(float)


def _per_output(name: str, values: ArrayLike, n_outputs: int) -> Array:
    numbers = _positive(name, values)
    if np.shape(values) not in ((), (n_outputs,)):
        raise RadarSpeechError(f"{name} is {numbers}; give a positive number, or {n_outputs} of them.")
    return np.broadcast_to(numbers, n_outputs).copy()
