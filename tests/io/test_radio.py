import json

import numpy as np
import pytest
import sigmf

import radarspeech as rs
from tests.radar.voices import columns, simulated

IQ = columns(simulated(rate=44100).capture)
ENCODED = {
    "cf32_le": IQ.astype("<f4"),
    "ci16_le": np.round(IQ * 32768).astype("<i2"),
    "cu8": np.round(IQ * 128 + 128).astype("u1"),
}


def save(folder, samples, datatype="cf32_le", captures=({"core:sample_start": 0},)):
    samples.tofile(folder / "a.sigmf-data")
    header = {"core:datatype": datatype, "core:sample_rate": 44100, "core:version": "1.0.0"}
    (folder / "a.sigmf-meta").write_text(
        json.dumps({"global": header, "captures": captures, "annotations": []})
    )
    return folder / "a.sigmf-meta"


@pytest.mark.parametrize(
    ("datatype", "suffix", "step"),
    [("cf32_le", "cfile", 1e-6), ("ci16_le", "cs16", 1e-4), ("cu8", "cu8", 1e-2)],
)
@pytest.mark.filterwarnings("ignore:.*(clipped|dropout)")
def test_sigmf_and_raw_samples(tmp_path, datatype, suffix, step):
    meta = save(tmp_path, ENCODED[datatype], datatype)
    sigmf.fromfile(str(meta)).archive(str(tmp_path / "b.sigmf"))
    ENCODED[datatype].tofile(tmp_path / f"c.{suffix}")
    for name, rate in [(meta.name, None), ("a.sigmf-data", None), ("b.sigmf", None), (f"c.{suffix}", 44100)]:
        capture = rs.read_capture(tmp_path / name, rate=rate)
        assert capture.rate == 44100
        np.testing.assert_allclose(columns(capture), IQ, atol=step)


@pytest.mark.parametrize(
    ("key", "first", "second"),
    [("core:global_index", 0, 44100), ("core:datetime", "2027-02-01T08:00:00Z", "2027-02-01T08:00:01Z")],
)
def test_samples_lost_between_segments_keep_their_length(tmp_path, key, first, second):
    segments = [{"core:sample_start": 0, key: first}, {"core:sample_start": 22050, key: second}]
    path = save(tmp_path, np.delete(ENCODED["cf32_le"], np.s_[22050:44100], axis=0), captures=segments)
    with pytest.warns(rs.RadarSpeechWarning, match=r"1 gap.* 0\.5 s"):
        np.testing.assert_allclose(columns(rs.read_capture(path))[44100:], IQ[44100:], atol=1e-6)


def test_what_cannot_be_read_is_named(tmp_path):
    meta = save(tmp_path, ENCODED["cf32_le"])
    with pytest.raises(rs.RadarSpeechError, match="44100 Hz, not at 48000 Hz"):
        rs.read_capture(meta, rate=48000)
    (tmp_path / "a.sigmf-data").unlink()
    with pytest.raises(rs.RadarSpeechError, match="sigmf-data together"):
        rs.read_capture(meta)
    (ENCODED["ci16_le"] // 16).tofile(tmp_path / "b.cfile")
    for rate, message in [(None, "--rate"), (44100, "not complex64")]:
        with pytest.raises(rs.RadarSpeechError, match=rf"b\.cfile.*{message}"):
            rs.read_capture(tmp_path / "b.cfile", rate=rate)
