"""One known signal, in the layouts that instruments write."""

import warnings

import h5py
import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

import radarspeech as rs
from tests.radar.voices import columns, simulated

pytestmark = pytest.mark.filterwarnings("error")

RATE = 2000
IQ = columns(simulated(condition="bench", rate=RATE).capture).round(6)
ROW = np.arange(len(IQ))
T = ROW / RATE
COUNTS = np.round(2048 + 4000 * IQ).astype(int)


def lines(row, *values):
    return "".join(row.format(*cells) + "\n" for cells in zip(*values, strict=True))


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, name="a.csv", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return rs.read_capture(tmp_path / name, **options)

    return save_and_read


def labview(x_columns):
    row = {"One": "{0:.6f}\t{1}\t{2}", "No": "\t{1}\t{2}", "Multi": "{0:.6f}\t{1}\t{0:.6f}\t{2}"}[x_columns]
    names = "X_Value\tVoltage_0\t" + "X_Value\t" * (x_columns == "Multi") + "Voltage_1\tComment\n"
    text = f"LabVIEW Measurement\t\nWriter_Version\t2\nX_Columns\t{x_columns}\n***End_of_Header***\t\n"
    for rows in ROW.reshape(-1, 200):
        text += f"\t\nChannels\t2\t\t\nSamples\t200\t200\t\nTime\t10:15:2{rows[0] % 7}.5\t10:15:20.5\t\n"
        text += f"X0\t{T[rows[0]]:E}\t{T[rows[0]]:E}\t\nDelta_X\t0.000500\t0.000500\t\n"
        text += "***End_of_Header***\t\t\t\n" + names + lines(row, T[rows], *IQ[rows].T)
    return text


SETTINGS = ["Record Length,6000,", "Sample Interval,5e-04,", "Horizontal Units,s,"] + [",,"] * (len(T) - 3)
SELF_TIMED = {
    "units below": "Time,Channel A,Channel B\n(ms),(V),(mV)\n\n"
    + lines("{:.1f},{},{:.3f}", 1e3 * T - 500, *(IQ * [1, 1e3]).T),
    "units in words": "in s,CH1 in V,CH2 in V\n" + lines("{:.4E},{},{}", T - 1.5, *IQ.T),
    "units spelt out": "x-axis,1,2\nsecond,Volt,Volt\n" + lines("{:+E},{:+E},{:+E}", T, *IQ.T),
    "units after spaces": "Time (µs)  Q (V)  I (V)\n" + lines("{:9.0f} {:10} {:10}", 1e6 * T, *IQ.T[::-1]),
    "quoted": '"Time, s","I, V","Q, mV"\n' + lines('"{}","{}","{:.3f}"', T, *(IQ * [1, 1e3]).T),
    "a line for each": "".join(",".join(map(str, row)) + "\n" for row in (T, *IQ.T)),
    "camel case": "timeMs;I;Q\n" + lines("{:.1f};{};{}", 1e3 * T, *IQ.T).replace(".", ","),
    "no header": lines("{:.4f} {} {}", T, *IQ.T),
    "whole milliseconds": "millis,I,Q\n" + lines("{},{},{}", 7000 + (ROW + 1) // 2, *IQ.T),
    "a timer that overflows": "micros,I,Q\n" + lines("{},{},{}", (500 * ROW - 10**6) % 2**32, *IQ.T),
    "the epoch": "timestamp,I,Q\n" + lines("{:.6f},{},{}", 1.8e9 + T, *IQ.T),
    "dates": "when,I,Q\n" + lines("2027-02-01T08:00:{:09.6f}Z,{},{}", T, *IQ.T),
    "index and time": ",t,I,Q\n" + lines("{},{:.4f},{},{}", ROW, T, *IQ.T),
    "increment": "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-1.5e+00,5.000000e-04\n"
    + lines("{},{:e},{:e},", ROW, *IQ.T),
    "settings beside": lines("{},{:.4f},{},{},", SETTINGS, T, *IQ.T),
    "rate in a comment": "#Baud rate: 115200\n#Sample rate: 2kHz\n" + lines("{},{}", *IQ.T),
    "rate in a sentence": "2 channels (stereo)\nSample Rate: 2000 Hz. Sample values on linear scale.\n\n"
    + lines("{}\t{}", *IQ.T),
    "serial monitor": lines("10:15:{:06.3f} -> I:{}, Q:{}", 20 + T // 0.033 * 0.033, *IQ.T),
    "complex": "fs = 2000\n" + lines("{}{:+}i", *IQ.T),
    "remarks": "t,I,Q,note\n" + lines("{},{},{}{}", T, *IQ.T, np.where(ROW % 900, "", ",take 2")) + "Done.\n",
    **{f"LabVIEW {kind}": labview(kind) for kind in ("One", "No", "Multi")},
}


@pytest.mark.parametrize("layout", SELF_TIMED)
def test_a_file_gives_its_own_rate_and_refuses_another(read, layout):
    for rate in (None, np.int64(RATE)):
        capture = read(SELF_TIMED[layout], rate=rate)
        assert capture.rate == RATE
        np.testing.assert_allclose(columns(capture), IQ, atol=1e-6)
    with pytest.raises(rs.RadarSpeechError, match=r"a\.csv.*2000 Hz.*4000 Hz"):
        read(SELF_TIMED[layout], rate=4000)


@settings(max_examples=60)
@given(
    delimiter=st.sampled_from([",", ", ", ";", "\t", " ", "|"]),
    decimal=st.sampled_from(".,"),
    clock=st.sampled_from([("time_s", 1), ("t(ms)", 1e3), ("micros", 1e6), ("n", RATE), None]),
    start=st.integers(-3, 3),
    millivolts=st.booleans(),
    title=st.sampled_from(["", "Run 3, 24 GHz\n\n", "# made by a logger\n"]),
    ending=st.sampled_from(["\n", "\r\n", "{0}\n"]),
    stray=st.integers(0, 999),
    tail=st.sampled_from(["", "\n\n", "0.", "stopped\n"]),
    suffix=st.sampled_from([".csv", ".tsv", ".log", ".DAT"]),
)
def test_any_layout_gives_the_same_samples_or_a_refusal(
    tmp_path_factory, delimiter, decimal, clock, start, millivolts, title, ending, stray, tail, suffix
):
    table = {"I_V": IQ[:1000, 0], "Q_mV" if millivolts else "Q_V": IQ[:1000, 1] * (1e3 if millivolts else 1)}
    if clock:
        table = {clock[0]: (T[:1000] + start) * clock[1], **table}
    rows = [[f"{x:.10g}".replace(".", decimal) for x in row] for row in zip(*table.values(), strict=True)]
    rows[stray].append("")
    text = "".join(delimiter.join(row) + ending.format(delimiter) for row in [table, *rows])
    path = tmp_path_factory.mktemp("layout") / f"a{suffix}"
    path.write_bytes((title + text + tail).encode())
    try:
        capture = rs.read_capture(path, rate=None if clock and clock[0] != "n" else RATE)
    except rs.RadarSpeechError:
        assert decimal in delimiter
    else:
        assert capture.rate == RATE
        np.testing.assert_allclose(columns(capture), IQ[:1000], atol=1e-9)


@settings(max_examples=60)
@given(
    rate=st.sampled_from([1000, 3000, 8000, 9600, 44100]),
    digits=st.integers(3, 7),
    jitter=st.sampled_from([0, 0.05, 0.1]),
    gaps=st.sets(st.integers(1, 9), max_size=3),
    seed=st.integers(0, 99),
)
def test_any_clock_keeps_rows_at_their_times(tmp_path_factory, rate, digits, jitter, gaps, seed):
    rng, times = np.random.default_rng(seed), np.arange(rate // 2) / rate
    kept = ~np.isin(times // 0.025, [2 * gap for gap in gaps])
    stamps = (times + rng.normal(0, jitter / rate, len(times))).round(digits)
    path = tmp_path_factory.mktemp("clock") / "a.mat"
    scipy.io.savemat(path, {"time_s": stamps[kept], "x": np.sin(40 * times)[kept]})
    with warnings.catch_warnings(record=True, action="always") as said:
        capture = rs.read_capture(path)
    reported = [str(warning.message) for warning in said if "gap" in str(warning.message)]
    assert f": {len(gaps)} gap" in reported[0] if gaps else not reported
    assert capture.rate == pytest.approx(rate, rel=2e-3)
    assert np.interp(times, capture.times, capture.samples)[kept] == pytest.approx(
        np.sin(40 * times)[kept], abs=0.06
    )


@pytest.mark.parametrize("clock", [T, ROW, ROW % 256], ids=["times", "row numbers", "a byte"])
def test_single_lost_rows_are_counted(read, clock):
    kept = ~np.isin(ROW, [700, 1500, 1503, 4000, 4001])
    with pytest.warns(rs.RadarSpeechWarning, match=r"4 gap.*0\.0025 s.*2\.00 s"):
        capture = read(lines("{},{},{}", clock[kept], *IQ[kept].T), rate=RATE)
    np.testing.assert_array_equal(columns(capture)[kept], IQ[kept])


def test_rows_that_were_only_held_up_are_no_gap(read):
    stamps = np.where((T > 1) & (T < 1.1), 1.1, T)
    assert len(read("time_s,I,Q\n" + lines("{},{},{}", stamps, *IQ.T)).samples) == len(IQ)


def test_times_of_arrival_in_bursts_need_the_rate(read):
    text = "time_s,I,Q\n" + lines("{:.6f},{},{}", ROW // 64 * 64 / RATE + ROW % 64 * 1e-5, *IQ.T)
    with pytest.raises(rs.RadarSpeechError, match=r"bursts.*--rate 2000"):
        read(text)
    np.testing.assert_array_equal(columns(read(text, rate=RATE)), IQ)


def test_a_pace_that_changes_is_followed(read):
    times = T + 0.02 * T**2
    with pytest.warns(rs.RadarSpeechWarning, match="resampled"):
        capture = read("time_s,x\n" + lines("{},{}", times, np.sin(20 * times)))
    np.testing.assert_allclose(capture.samples, np.sin(20 * capture.times), atol=0.02)  # 1 ms


def test_segments_whose_times_start_again_are_joined_and_named(read):
    text = "".join("time_s,I,Q\n" + lines("{},{},{}", T[:2000], *part.T) for part in np.split(IQ, 3))
    with pytest.warns(rs.RadarSpeechWarning, match="starts again 2"):
        np.testing.assert_array_equal(columns(read(text)), IQ)


def test_numbers_cut_at_either_end_are_left_out(read):
    text = lines("{},{}", *COUNTS.T)
    np.testing.assert_array_equal(columns(read(text[2:-3], rate=RATE)), COUNTS[1:-1])


def test_two_numbers_run_together_are_bridged(read):
    counts = COUNTS.copy()
    counts[3000, 0] = 20432076
    with pytest.warns(rs.RadarSpeechWarning, match="1 wild value"):
        np.testing.assert_allclose(columns(read(lines("{},{}", *counts.T), rate=RATE)), COUNTS, atol=10)


@pytest.mark.parametrize("mark", ["∞", "Infinity", "9.9E37"])
def test_over_range_is_clipping(read, mark):
    cells = IQ.astype(str)
    cells[5000, 0], cells[5001, 1] = mark, f"-{mark}"
    with pytest.warns(rs.RadarSpeechWarning, match="2 sample.* over range"):
        capture = read(lines("{},{}", *cells.T), rate=RATE)
    assert np.abs(columns(capture)).max() <= np.abs(IQ).max()


SWING = IQ - IQ.mean(axis=0) + 0.2 * np.sin(0.4 * ROW)[:, None]
BLOCKS = COUNTS[:5888].reshape(-1, 128, 2).transpose(0, 2, 1).reshape(-1, 128)
MISFITS = [
    ("decibels", "Sample values on dB scale.\n" + lines("{}\t{}", *IQ.T)),
    ("decibels", "I (dBV),Q (dBV)\n" + lines("{},{}", *IQ.T)),
    ("decibels", lines("{:.5f}\t{:.5f}", *20 * np.log10(np.abs(SWING.T)))),
    ("alternate lines", lines("{}\n{}", *IQ.T)),
    ("alternate lines", lines("I:{}\nQ:{}", *COUNTS.T)),
    ("interleaved", lines("{}\n{}\n0", *IQ.T)),
    ("all of Q follows", lines("{}", IQ.T.ravel())),
    ("line 2", "time_s,I,Q\nn/a,0.5,0.5\n" + lines("{},{},{}", T, *IQ.T)),
    ("minimum and a maximum", lines("{0},{1}\n{0},{2}", T, IQ[:, 0] - 0.01, IQ[:, 0] + 0.01)),
    ("blocks of I and of Q", lines("{}", BLOCKS.ravel())),
    ("blocks of I and of Q", "".join(" ".join(map(str, block)) + "\n" for block in BLOCKS)),
    (
        "block of another",
        "".join(f"-- {'IQ'[k % 2]} samples --\n" + lines("{}", b) for k, b in enumerate(BLOCKS)),
    ),
    ("two ways", "U\n" + lines("{:.4f}", 2.5 + IQ[:, 0] / 10).replace(".", ",")),
    ("two ways", lines("{:.2f}", 1000 * IQ[:, 0]).replace(".", ",")),
    ("cells such as '.* V'", lines("{} V,{}", *IQ.T)),
    ("goes back", "time_s,I,Q\n" + lines("{},{},{}", T % 1, *IQ.T)),
    ("goes back", lines("{},{},{}", -T, *IQ.T)),
    ("leaps", "time_s,I,Q\n" + lines("{},{},{}", T + 1e9 * (T > 1), *IQ.T)),
    ("two rates", "".join(f"fs={rate}\n" + lines("{},{}", *IQ.T) for rate in (2000, 4000))),
    ("only times", lines("{}", T)),
]


@pytest.mark.parametrize(("cause", "text"), MISFITS, ids=[cause for cause, _ in MISFITS])
def test_what_would_be_misread_is_refused_by_its_cause(read, cause, text):
    with pytest.raises(rs.RadarSpeechError, match=rf"a\.csv.*{cause}"):
        read(text, rate=RATE)


def test_a_counter_is_never_a_channel_nor_offered_as_one(read):
    text = "X,CH1,CH2,CH3\n" + lines("{},{},{},{}", ROW, *IQ.T, SWING[:, 0])
    for channels in (None, "i,q,mic,skip"):
        with pytest.raises(rs.RadarSpeechError, match=r"--channels i,q,mic\.$"):
            read(text, rate=RATE, channels=channels)
    for channels in ("i,q,mic", "skip,i,q,mic"):
        np.testing.assert_array_equal(columns(read(text, rate=RATE, channels=channels)), IQ)


def test_a_column_that_is_not_used_is_named(read):
    with pytest.warns(rs.RadarSpeechWarning, match="ecg is not used"):
        read("I,Q,ECG\n" + lines("{},{},{}", *IQ.T, SWING[:, 0]), rate=RATE)


@pytest.mark.parametrize(
    "variables",
    [
        {"I": IQ[:, 0], "Q": IQ[:, 1], "Fs": RATE, "note": "run 3", "window": [1, 2, 3]},
        {"rec": {"radar": {"iq": IQ @ [1, 1j]}, "settings": {"sampleRate": np.uint16(RATE)}}},
        {"data": IQ, "t": T.astype(np.float32)},
        {"A": IQ[:, 0], "B": IQ[:, 1], "Tinterval": 1 / RATE, "Tstart": -1},
    ],
)
def test_matlab_variables(tmp_path, variables):
    scipy.io.savemat(tmp_path / "a.mat", variables)
    capture = rs.read_capture(tmp_path / "a.mat")
    assert capture.rate == RATE
    np.testing.assert_array_equal(columns(capture), IQ)


def save_version_7_3(path, iq, matlab_class):
    with h5py.File(path, "w", userblock_size=512) as file:
        struct = file.create_group("rec")
        struct.attrs["MATLAB_class"] = np.bytes_("struct")
        pairs = np.ascontiguousarray(iq).view([("real", iq.dtype), ("imag", iq.dtype)]).T
        struct.create_dataset("iq", data=pairs).attrs["MATLAB_class"] = np.bytes_(matlab_class)
        struct.create_dataset("fs", data=[[2000.0]]).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def test_matlab_version_7_3(tmp_path):
    capture = rs.read_capture(save_version_7_3(tmp_path / "a.mat", IQ, "double"))
    assert capture.rate == RATE
    np.testing.assert_array_equal(columns(capture), IQ)
    with pytest.raises(rs.RadarSpeechError, match=r"double\(iq\)"):
        rs.read_capture(save_version_7_3(tmp_path / "b.mat", COUNTS.astype(np.int16), "int16"))
