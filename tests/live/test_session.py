import gc
import sys
from itertools import groupby

import numpy as np
import pytest

import radarspeech as rs
from radarspeech.live import session
from tests.live.simulated_desk import LATENCY, Desk, during


def spells(moments, kind):
    """The first and last time of each stretch in which a fault was shown."""
    runs = [list(run) for shown, run in groupby(moments, lambda moment: kind in moment.faults) if shown]
    return [pytest.approx((run[0].time, run[-1].time), abs=0.15) for run in runs]


def delay_near(moments, time):
    return np.mean([moment.delay for moment in moments if abs(moment.time - time) < 0.5])


@pytest.mark.parametrize(("input_ppm", "minutes"), [(100, 60), (-100, 12)])
def test_with_clocks_200_ppm_apart_neither_delay_nor_memory_grows(monkeypatch, input_ppm, minutes):
    """Left alone, the delay would change by 12 ms a minute, and lips and radar would part by half that."""
    desk = Desk(monkeypatch, input_ppm=input_ppm, output_ppm=-input_ppm, block=0.08)
    delays, objects, faults = np.zeros(minutes + 1), {}, set()
    for moment in desk.run(60 * minutes):
        minute = int(moment.time / 60)
        delays[minute] = max(delays[minute], moment.delay)
        faults |= moment.faults.keys() if minute else set()
        if minute in (1, minutes) and minute not in objects:
            gc.collect()
            objects[minute] = sys.getallocatedblocks()
    assert not faults
    assert np.ptp(delays[1:-1]) < 0.01
    assert delays.max() < LATENCY + 2 * desk.block + 0.05
    assert desk.worst_skew < 0.01
    assert objects[minutes] - objects[1] < 500


def test_the_delay_is_the_latency_and_a_little(monkeypatch):
    moments = list(Desk(monkeypatch, block=0.01).run(10))
    assert LATENCY < delay_near(moments, 1) < LATENCY + 0.06
    assert LATENCY < delay_near(moments, 9) < LATENCY + 0.06
    assert not any(moment.faults for moment in moments)


def test_it_says_when_the_face_leaves_and_the_camera_stalls(monkeypatch):
    desk = Desk(monkeypatch, camera_stalls=during(5, 7))
    desk.face_is_away = lambda time: during(2, 4)(time) or during(8, 8.2)(time)
    moments = list(desk.run(10))
    assert spells(moments, "face") == [(2.5, 4)]
    assert spells(moments, "camera") == [(5.5, 7)]
    assert not any(moments[-1].counts.values())


def test_it_says_why_a_voice_is_kept_silent_until_the_face_leaves(monkeypatch):
    desk = Desk(monkeypatch)
    desk.mouth_is_still = lambda time: during(1, 1.05)(time) or during(2, 3)(time)
    desk.face_is_away = during(4, 9)
    moments = list(desk.run(7))
    assert spells(moments, "silenced") == [(2.1, 4)]
    assert moments[150].faults == {"silenced": "The mouth is still."}


@pytest.mark.parametrize(("stall", "faults"), [(0.3, set()), (0.8, {"late"}), (5, {"overflow"})])
def test_after_a_stall_it_says_so_and_the_delay_comes_back(monkeypatch, stall, faults):
    desk, stalls = Desk(monkeypatch), [stall]
    desk.cost = lambda time: stalls.pop() if time > 3 and stalls else 0
    moments = list(desk.run(14))
    assert {kind for moment in moments for kind in moment.faults} == {"underrun", *faults}
    assert moments[-1].counts["underrun"] == 1
    assert not moments[-1].faults
    assert max(moment.delay for moment in moments) > LATENCY + stall - 0.05
    assert delay_near(moments, 13) < delay_near(moments, 2) + 0.03
    assert desk.worst_skew < 0.01


def test_on_a_computer_that_is_too_slow_the_delay_stays_bounded(monkeypatch):
    desk = Desk(monkeypatch)
    desk.cost = lambda time: 1.5 * desk.block
    moments = list(desk.run(30))
    assert max(moment.delay for moment in moments) < 1.5
    assert moments[-1].counts["overflow"] > 5


def test_an_output_that_stops_does_not_fill_the_memory(monkeypatch):
    desk = Desk(monkeypatch)
    desk.output_stalls = during(2, 20)
    moments = list(desk.run(30))
    assert "late" in moments[len(moments) // 2].faults
    assert max(moment.delay for moment in moments) < 4
    assert delay_near(moments, 29) < LATENCY + 0.09


def test_an_overflow_of_the_card_is_shown_for_a_while(monkeypatch):
    desk, moments = Desk(monkeypatch), []
    for moment in desk.run(6):
        moments.append(moment)
        if len(moments) == 50:
            desk.clock.skip(0)
    assert spells(moments, "overflow") == [(1, 4)]


def test_every_command_comes_out_once(monkeypatch):
    class Echo:
        def __init__(self, rate): ...
        def feed_radar(self, block):
            return ["radar"]

        def feed_pitch(self, track):
            return [track]

        def flush(self):
            return ["last"]

        feed_lips = feed_pitch

    heard = [command for moment in Desk(monkeypatch).run(1, commands=Echo) for command in moment.commands]
    assert [heard.count(each) for each in ("radar", "pitch", "lips", "last")] == [50, 50, 29, 1]


@pytest.mark.parametrize("seconds", [0, -1, np.nan])
def test_a_run_of_no_length_is_refused(monkeypatch, seconds):
    with pytest.raises(rs.RadarSpeechError, match="above 0"):
        Desk(monkeypatch).run(seconds)


def test_outputs_need_a_speaker_model(monkeypatch):
    desk = Desk(monkeypatch)
    with pytest.raises(rs.RadarSpeechError, match="speaker model"):
        session.run_live(desk, None, [desk.loudspeaker], commands=list)
