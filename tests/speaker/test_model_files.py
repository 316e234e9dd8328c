import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs


def test_a_model_is_saved_at_exactly_its_path_and_speaks_the_same(samples, sample_model, tmp_path):
    model, take = rs.load_model(sample_model), rs.find_takes(samples / "test")[0]
    rs.save_model(tmp_path / "my model", model)
    again = rs.load_model(tmp_path / "my model")
    np.testing.assert_array_equal(*(rs.recover_take(take, m).speech.samples for m in (model, again)))
    assert again.report == model.report


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_model_of_format_1_still_speaks(samples, method):
    """These files are never made again: they stand for the ones that users have kept."""
    model = rs.load_model(Path(__file__).with_name(f"format-1-{method}.npz"))
    figures = rs.evaluate(samples / "test", model, jobs=1).figures()
    assert figures["F2 error, %"] < 0.6 * figures["F2 constant guess, %"]


@given(st.floats(0, 0.999))
def test_a_model_that_was_cut_short_is_called_damaged(sample_model, share):
    whole, cut = sample_model.read_bytes(), sample_model.with_name("cut.npz")
    cut.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(rs.RadarSpeechError, match=r"cut\.npz is damaged"):
        rs.load_model(cut)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "newer radarspeech; upgrade"),
        ({"kind": "feature cache"}, "is a feature cache"),
        ({"content": {"@class": "Popen"}}, "damaged"),
        ({"content": [1, 2]}, "damaged"),
    ],
)
def test_another_kind_of_file_gets_a_plain_message(sample_model, tmp_path, change, message):
    members = dict(np.load(sample_model))
    header = json.loads(members.pop("header").tobytes()) | change
    np.savez(tmp_path / "a.npz", header=np.frombuffer(json.dumps(header).encode(), np.uint8), **members)
    with pytest.raises(rs.RadarSpeechError, match=message):
        rs.load_model(tmp_path / "a.npz")


def test_a_pickle_is_not_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", header=np.array({"a": 1}, dtype=object))
    with pytest.raises(rs.RadarSpeechError, match="damaged"):
        rs.load_model(tmp_path / "a.npz")
