"""The likeliest path through the candidates for F0, with a state for no voice."""

import numpy as np

from radarspeech.dsp.compiling import compiled
from radarspeech.radar.salience import STEPS_PER_OCTAVE, Salience
from radarspeech.signals import Array

_OCTAVE_COST = 22.0  # of moving by an octave from one frame to the next, in the units of the scores
_SWITCH_COST = 8.0  # of the voice starting or stopping


def best_path(salience: Salience) -> tuple[Array, Array]:
    """Return F0 in hertz (NaN where unvoiced) and the score that supports it, each of shape (frames,)."""
    states = _decode(salience.scores, np.float32(_OCTAVE_COST / STEPS_PER_OCTAVE), np.float32(_SWITCH_COST))
    voiced = states >= 0
    support = np.where(voiced, salience.scores[np.arange(len(states)), states], salience.scores.max(axis=1))
    return np.where(voiced, salience.candidates[states], np.nan), support


@compiled(fastmath=True)
def _decode(scores: Array, step_cost: np.float32, switch_cost: np.float32) -> Array:
    """The candidate of each frame, or -1. Totals are kept relative to that of the unvoiced state."""
    count, size = scores.shape
    totals = np.empty_like(scores)
    reach = np.zeros(size, np.float32)
    for frame in range(count):
        best = -np.float32(1e30)
        for state in range(size):
            totals[frame, state] = reach[state] + scores[frame, state]
            best = max(best, totals[frame, state])
        unvoiced = max(np.float32(0), best - switch_cost)
        # With a cost in proportion to the jump, one sweep each way finds every state's best predecessor.
        running = -switch_cost
        for state in range(size):
            running = max(running - step_cost, totals[frame, state])
            reach[state] = running
        for state in range(size - 1, -1, -1):
            running = max(running - step_cost, reach[state])
            reach[state] = max(running, -switch_cost) - unvoiced

    path = np.empty(count, np.int64)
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
    return path
