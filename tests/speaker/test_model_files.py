import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs


def test_a_model_is_saved_at_exactly_its_path_and_speaks_as_it_did_before(samples, tmp_path):
    model, take = rs.train(rs.find_takes(samples / "train")[:4], jobs=1), rs.find_takes(samples / "test")[0]
    rs.save_model(tmp_path / "my model", model)
    loaded = rs.load_model(tmp_path / "my model")
    np.testing.assert_array_equal(*(rs.recover_take(take, m).speech.samples for m in (model, loaded)))
    assert loaded.report == model.report


def test_a_saved_model_does_not_depend_on_todays_tuning(samples, sample_model):
    """Loading and predicting never import it."""
    code = "import radarspeech as r, sys; r.recover_take(r.find_takes(sys.argv[1])[0], sys.argv[2])"
    code += "; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, samples / "test", sample_model], text=True
    ).split()
    assert "radarspeech.speaker.default_model" in loaded
    assert not {"radarspeech.speaker.tuning", "sklearn"} & set(loaded)


def test_an_array_of_another_shape_is_noticed_on_loading(sample_model, tmp_path):
    members = dict(np.load(sample_model))
    for name in list(members)[1:25] + list(members)[-8:]:
        for axis in range(members[name].ndim):
            np.savez(tmp_path / "a.npz", **members | {name: np.delete(members[name], 0, axis)})
            with pytest.raises(rs.RadarSpeechError, match="damaged"):
                rs.load_model(tmp_path / "a.npz")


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
        ({"content": {"@record": "Popen"}}, "damaged"),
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
