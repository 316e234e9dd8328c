import pytest

import radarspeech as rs
from radarspeech.pipeline import cache


def test_a_cache_that_cannot_be_written_costs_no_take(samples, tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(rs.RadarSpeechWarning, match="cache .* cannot be written"):
        examples, left_out = rs.load_examples(
            rs.find_takes(samples / "train")[:1], cache=tmp_path / "file/cache"
        )
    assert examples
    assert not left_out


@pytest.mark.parametrize(
    ("changed", "is_stale"),
    [("measuring.py", True), ("lips/network.py", True), ("lips/weights.npz", True), ("model.py", False)],
)
def test_an_entry_is_stale_once_the_code_behind_it_changes(tmp_path, monkeypatch, changed, is_stale):
    (package := tmp_path / "package").joinpath("lips").mkdir(parents=True)
    for name, code in {
        "measuring.py": "import numpy\nfrom package.lips.tracker import track",
        "lips/tracker.py": "def track():\n    from package.lips import network",
        "lips/network.py": "import package.measuring",
        "lips/weights.npz": "",
        "model.py": "import package.measuring",
    }.items():
        (package / name).write_text(code)
    monkeypatch.setattr(cache, "PACKAGE", package)

    def run(result):
        cache.code_digest.cache_clear()
        keys = {"files": [], "settings": (), "module": "package.measuring"}
        return cache.cached(lambda: result, tmp_path / "cache", file_format=cache.Format("word", 1), **keys)

    assert run("old") == "old"
    (package / changed).write_text((package / changed).read_text() + "\nGAIN = 2")
    assert run("new") == ("new" if is_stale else "old")
