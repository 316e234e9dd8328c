import numpy as np
import pytest
from scipy import stats

import radarspeech as rs
from radarspeech.evaluation.opinions import Rating, mean_opinion_scores, read_ratings

HEADER = "listener,take,condition,score,scale\n"


def ratings_of(table):
    return [Rating(f"l{row}", f"t{column}", "c", score) for (row, column), score in np.ndenumerate(table)]


@pytest.mark.parametrize("shape", [(5, 1), (1, 5)])
def test_with_one_take_or_one_listener_the_interval_is_students(shape):
    table = np.reshape([2, 3, 4, 4, 2], shape)
    opinion = mean_opinion_scores(ratings_of(table))["c"]
    expected = stats.ttest_1samp(table.ravel(), 0).confidence_interval()
    assert (opinion.mean, opinion.low, opinion.high) == pytest.approx((table.mean(), *expected))
    assert (opinion.listeners, opinion.ratings) == (shape[0], 5)


def test_intervals_hold_the_truth_when_listeners_and_takes_have_leanings():
    rng, held = np.random.default_rng(0), []
    for _ in range(1000):
        table = 3 + rng.normal(0, 0.4, (8, 1)) + rng.normal(0, 0.4, 10) + rng.normal(0, 0.6, (8, 10))
        opinion = mean_opinion_scores(ratings_of(table.round().clip(1, 5)))["c"]
        held.append(opinion.low <= 3 <= opinion.high)
    assert 0.93 <= np.mean(held) <= 0.97


def test_one_rating_has_no_interval():
    assert np.isnan(mean_opinion_scores(ratings_of([[4]]))["c"].low)


def test_a_file_that_was_saved_twice_counts_once(tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + "x,t1,c,4,4\n")
    (tmp_path / "b.csv").write_text(
        "Listener;Take;Condition;Score;Scale\nX;t1;C;4,0;4\nx;t2;c;2;4\nx;t3;c;;4\n"
    )
    assert read_ratings(sorted(tmp_path.iterdir())) == [
        Rating("x", "t1", "c", 4, 4),
        Rating("x", "t2", "c", 2, 4),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,t,c,5,4", "line 2: the score is 5; give 1 to 4"),
        ("x,t,c,good,5", "line 2: score is 'good'"),
        ("x,t,c,3,10", "no scale of 10"),
        (",t,c,3,5", "name the listener"),
        ("x,t,c,3,5\nx,t,c,2,5", "line 3: x gave t"),
        ("x,t,c,3,5\ny,t,c,2,4", "score them apart"),
        ("x,t,c,,5", "no ratings"),
    ],
)
def test_bad_ratings_are_named(tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(HEADER + rows)
    with pytest.raises(rs.RadarSpeechError, match=message):
        mean_opinion_scores(read_ratings(tmp_path / "a.csv"))
