import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from radarspeech.live.clocks import RunningMinimum
from radarspeech.live.playout import HEAD_START, RESERVE, Playout


def played(speech, rate, *, blocks):
    playout = Playout(rate, latency=0.1)
    playout.write(speech, lag=0, now=0)
    playout.end()
    silence = round((0.1 + RESERVE + HEAD_START) * rate)
    return np.concatenate([playout.read(count, now=0) for count in blocks])[silence:]


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
def test_what_is_played_is_what_soxr_makes_of_it(rate):
    speech = soxr.resample(np.random.default_rng(0).normal(0, 0.1, 6000), 12_000, 16_000)
    ours, theirs = played(speech, rate, blocks=[441] * 70), soxr.resample(speech, 16_000, rate)
    middle = slice(rate // 10, 4 * rate // 10)
    assert np.std(ours[middle] - theirs[middle]) < 0.003 * np.std(theirs)


def test_a_slow_output_gets_no_aliases():
    hiss = np.sin(2 * np.pi * 7000 * np.arange(8000) / 16_000)
    assert np.abs(played(hiss, 8000, blocks=[4000])[100:]).max() < 0.002


@given(st.lists(st.integers(1, 2000), min_size=1, max_size=20))
def test_the_outputs_blocks_make_no_difference(blocks):
    speech, blocks = np.sin(np.arange(8000) / 9), [8000, *blocks]
    np.testing.assert_allclose(
        played(speech, 44_100, blocks=blocks), played(speech, 44_100, blocks=[sum(blocks)]), atol=1e-3
    )


@pytest.mark.parametrize("ppm", [-200, 200])
def test_an_unbroken_tone_is_trimmed_to_the_outputs_clock_without_a_click(ppm):
    playout, written, heard = Playout(16_000, latency=0.1), 0, []
    for block in range(1, 1500):
        end = round(block * 640 * (1 + ppm / 1e6))
        tone = 0.5 * np.sin(np.arange(written, written := end) / 10)
        delay = playout.write(tone, lag=0, now=block * 0.04)
        heard.append(playout.read(640, now=block * 0.04))
    tone = np.concatenate(heard[10:])
    assert np.abs(np.diff(tone, 2)).max() < 1.2 * 0.5 / 10**2
    assert delay == pytest.approx(0.1 + RESERVE + 2 * 0.04, abs=0.003)  # 12 ms out, if left alone
    assert playout.dry_spells == playout.drops == 0


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=40))
def test_the_running_minimum_is_that_of_the_window(values):
    least = RunningMinimum(3.5)
    found = [least.add(value, after=1) for value in values]
    assert found == [min(values[max(0, n - 3) : n + 1]) for n in range(len(values))]
