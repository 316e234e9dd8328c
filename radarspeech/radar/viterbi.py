"""The likeliest path through the candidates for F0, with a state for no voice."""

import numpy as np

from radarspeech.dsp.kernels import kernel
from radarspeech.radar.salience import STEPS_PER_OCTAVE, Salience
from radarspeech.signals import Array

_OCTAVE_COST = 22.0  # of moving by an octave from one frame to the next, in the units of the scores
_SWITCH_COST = 8.0  # of the voice starting or stopping


def best_path(salience: Salience) -> tuple[Array, Array]:
    """Return F0 in hertz (NaN where unvoiced) and the score that supports it, each of shape (frames,)."""
    costs = np.float32(_OCTAVE_COST / STEPS_PER_OCTAVE), np.float32(_SWITCH_COST)
    totals, states = salience.scores.copy(), np.empty(len(salience.scores), np.int64)
    _decode(totals, *costs, np.zeros_like(totals[0]), states)
    voiced = states >= 0
    support = np.where(voiced, salience.scores[np.arange(len(states)), states], salience.scores.max(axis=1))
    return np.where(voiced, salience.candidates[states], np.nan), support


@kernel
def _decode(totals: Array, step_cost: np.float32, switch_cost: np.float32, reach: Array, path: Array) -> None:
    """Fill `path` with each frame's candidate, or -1. Scores become totals, less the unvoiced state's."""
    count, size = totals.shape
    for frame in range(count):
        best = -np.float32(1e30)
        for state in range(size):
            totals[frame, state] += reach[state]
            best = max(best, totals[frame, state])
        unvoiced = max(np.float32(0), best - switch_cost)
        # With a cost in proportion to the jump, one sweep each way finds every state's best predecessor.
        # On a ramp of that slope, each sweep is a running maximum.
        running = -switch_cost
        for state in range(size):
            ramp = step_cost * np.float32(state)
            running = max(running, totals[frame, state] + ramp)
            reach[state] = running - ramp
        running = -np.float32(1e30)
        for state in range(size - 1, -1, -1):
            ramp = step_cost * np.float32(state)
            running = max(running, reach[state] - ramp)
            reach[state] = max(running + ramp, -switch_cost) - unvoiced

    later = -1
    for frame in range(count - 1, -1, -1):
        edge = np.float32(0) if frame == count - 1 else switch_cost
        choice, best = -1, (-edge if later >= 0 else np.float32(0))
        for state in range(size):
            total = totals[frame, state] - (
                step_cost * np.float32(abs(state - later)) if later >= 0 else edge
            )
            if total > best:
                choice, best = state, total
        path[frame] = later = choice
