"""The loader and the protocol on a generated tree in RVTALL's layout, and the judges on real speech."""

import csv

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the deep extra")

import transformers
from typer.testing import CliRunner

import radarspeech as rs
from radarspeech.cli import app
from radarspeech.deep import Embedder, Schedule, Transcriber, centre_similarity, read_rvtall, word_accuracy
from radarspeech.deep.multimodal.report import REPORT_FILES

ITEMS = {("vowel", 1): 1, ("word", 3): 2, ("sentences", 7): 3}
JOINTS = ["FaceJoint15", "FaceJoint16", *(f"FaceJoint{n}End" for n in range(16, 29))]


def saved(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, array)


def write_trial(root, subject, kind, item, repetition):
    """Every stream holds the repetition's number, so that a wrong join shows."""
    code, index, rng = ITEMS[kind, item], repetition - 1, np.random.default_rng(repetition)
    kinect = root / "Kinect_Processed" / str(subject) / f"{kind}{item}"
    sound = 0.01 * repetition * np.sin(code * np.arange(8000) / 5)
    rs.write_audio(kinect / "audios" / f"audio_proc_{index}.wav", rs.Audio(sound, 16_000))
    (kinect / "landmarkers").mkdir(exist_ok=True)
    with (kinect / "landmarkers" / f"land_proc_{index}.csv").open("w", newline="") as file:
        columns = [f"{joint}.{axis}" for joint in JOINTS for axis in "XYZ"]
        rows = [[n, 1.66e9 + n / 30, *[repetition] * len(columns)] for n in range(15)]
        csv.writer(file).writerows([["", "Time", *columns], *rows])
    video = f"video_{index}" if subject == 1 else f"video_proc_{index}"
    for frame in range(3):
        saved(kinect / "videos" / video / "landmarkers_cv" / f"{frame:04d}.npy", np.full((68, 2), repetition))
    prefix = "Laser_data_person_" if subject == 2 else ""
    laser = repetition + 0.1 * np.sin(code * np.arange(735))
    saved(root / "laser_processed" / f"{subject}/{kind}{item}/{prefix}sample{repetition}.npy", laser)
    name = f"{subject}_{code}_{item}"
    for radar in (1, 2):
        uwb = repetition + radar / 10 + rng.uniform(0, 0.01, (205, 25))
        saved(root / "uwb_processed" / f"{subject}/{kind}_{item}/{name}_{radar}_sample{repetition}.npy", uwb)
    if subject != 11:
        mmwave = np.full((513, 42), repetition)
        saved(root / "radar_processed" / f"{subject}/{kind}{item}/{name}_sample{repetition}.npy", mmwave)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rvtall")
    root = folder / "Processed_cut_data"
    for subject in (1, 2, 11):
        for kind, item in ITEMS:
            for repetition in (1, 2, 10):
                write_trial(root, subject, kind, item, repetition)
    (root / "laser_processed/1/word3/sample1.npy").unlink()
    (root / "Kinect_Processed/2/word3/audios/audio_proc_1.wav").unlink()
    (root / "uwb_processed/2/vowel_1/2_1_1_2_sample10.npy").write_bytes(b"")
    (folder / "sentences.csv").write_text(
        "Subject;Sentence;Text\n1;7;Stay calm.\n2;7;Stay calm!\n11;7;Go home\n"
    )
    (folder / "groups.csv").write_text("subject,group\n1,English\n2,Arabic\n11,Arabic\n")
    return folder


def test_files_are_joined_by_number_across_gaps_and_spellings(tree):
    streams = ["laser", "landmarks", "uwb1", "uwb2", "lips"]
    with pytest.warns(rs.RadarSpeechWarning) as caught:
        trials = read_rvtall(tree, streams=streams, sentences=tree / "sentences.csv")
    assert [str(warning.message)[:21] for warning in caught] == [
        "2 of 27 trials lack a",
        "Left out 2/vowel1/10:",
    ]
    assert len(trials) == 24
    for trial in trials:
        repetition = int(trial.name.split("/")[2])
        laser, *rows = (trial.streams[name] for name in streams)
        assert trial.audio.samples.max() == pytest.approx(repetition / 100, rel=0.01)
        assert (laser.duration, laser.samples.mean()) == pytest.approx((0.5, repetition), abs=0.01)
        assert [one.values.shape[1] for one in rows] == [39, 205, 205, 40]
        assert [one.values.mean() - repetition for one in rows] == pytest.approx([0, 0.1, 0.2, 0], abs=0.01)
        assert rows[0].times[[0, -1]] == pytest.approx([0, 14 / 30], abs=1e-5)
    assert {(trial.kind, trial.content) for trial in trials} == {
        ("vowel", "vowel1"),
        ("word", "help"),
        ("sentence", "stay calm"),
        ("sentence", "go home"),
    }


def test_a_missing_stream_or_text_leaves_trials_out(tree):
    with pytest.warns(rs.RadarSpeechWarning) as caught:
        trials = read_rvtall(tree / "Processed_cut_data", streams=["mmwave"])
    assert "6 trials of sentences 7, 9 and 10" in str(caught[-1].message)
    assert {trial.speaker for trial in trials} == {"1", "2"}
    with pytest.raises(rs.RadarSpeechError, match="no stream 'sonar'"):
        read_rvtall(tree, streams=["sonar"])
    with pytest.raises(rs.RadarSpeechError, match="holds no kinect_processed"):
        read_rvtall(tree / "nowhere")


def test_a_sensor_of_another_repetition_is_named_by_its_length(tmp_path):
    for repetition in (1, 2, 3):
        write_trial(tmp_path, 1, "word", 3, repetition)
    saved(tmp_path / "uwb_processed/1/word_3/1_2_3_1_sample2.npy", np.ones((205, 60)))
    with pytest.warns(rs.RadarSpeechWarning, match=r"1/word3/2: uwb1 lasts 1\.2 s and the sound 0\.5 s"):
        assert [trial.name for trial in read_rvtall(tmp_path)] == ["1/word3/1", "1/word3/3"]


def test_an_archive_that_is_still_packed_is_named(tmp_path):
    write_trial(tmp_path, 1, "word", 3, 1)
    for subject in (1, 2):
        (tmp_path / f"laser_processed/{subject}.zip").touch()
    with pytest.warns(rs.RadarSpeechWarning, match=r"2\.zip is not read; unpack"):
        read_rvtall(tmp_path)


def published(judge):
    try:
        return judge()
    except rs.RadarSpeechError:
        pytest.skip("needs the published models from huggingface.co")


@pytest.fixture(scope="module")
def whisper():
    return published(Transcriber)


@pytest.fixture(scope="module")
def wav2vec():
    return published(Embedder)


@pytest.fixture(scope="module")
def small_judges(whisper, wav2vec, tmp_path_factory):
    """Folders with untrained, shrunken models of both kinds; the real ones would take minutes."""
    folder = tmp_path_factory.mktemp("judges")
    layers = {
        f"{side}_{what}": 1 for side in ("encoder", "decoder") for what in ("layers", "attention_heads")
    }
    sizes = {"d_model": 8, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8, "max_source_positions": 50}
    config = transformers.WhisperConfig(**whisper.model.config.to_dict() | layers | sizes)
    transformers.WhisperForConditionalGeneration(config).save_pretrained(folder / "whisper")
    one_second = transformers.WhisperFeatureExtractor(chunk_length=1)
    transformers.WhisperProcessor(one_second, whisper.processor.tokenizer).save_pretrained(folder / "whisper")
    config = transformers.Wav2Vec2Config(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8, conv_dim=[8] * 7
    )
    transformers.Wav2Vec2Model(config).save_pretrained(folder / "wav2vec")
    wav2vec.extractor.save_pretrained(folder / "wav2vec")
    return folder


@pytest.mark.filterwarnings("ignore::radarspeech.RadarSpeechWarning")
def test_one_command_runs_the_protocol(tree, small_judges, tmp_path, monkeypatch):
    monkeypatch.setattr("radarspeech.deep.multimodal.whisper.MOST_TOKENS", 2)
    options = {
        "--sentences": tree / "sentences.csv",
        "--groups": tree / "groups.csv",
        "--whisper": small_judges / "whisper",
        "--wav2vec": small_judges / "wav2vec",
        "--epochs": 2,
        "--whisper-epochs": 1,
        "--folds": 1,
        "--output": tmp_path,
    }
    arguments = [
        "deep",
        "rvtall",
        str(tree),
        "--calibrate",
        *(f"{name}={value}" for name, value in options.items()),
    ]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert {path.name for path in tmp_path.iterdir()} == set(REPORT_FILES)
    with (tmp_path / "summary.csv").open(newline="") as file:
        rows = {(row["condition"], row["kind"], row["group"]): row for row in csv.DictReader(file)}
    full = "laser+landmarks+uwb1+uwb2"
    conditions = [
        "microphone",
        "microphone at -8 dB",
        "laser",
        "laser+landmarks",
        full,
        f"{full}, end to end",
    ]
    assert list(dict.fromkeys(key[0] for key in rows)) == conditions
    assert [rows[full, "sentence", group]["trials"] for group in ("all", "English", "Arabic")] == [
        "4",
        "2",
        "2",
    ]
    assert float(rows["microphone", "word", "all"]["joint_similarity"]) == pytest.approx(1)
    assert float(rows["laser", "word", "all"]["joint_similarity"]) < 0.9999
    assert rows[full, "word", "all"]["whisper_tuned_percent"]
    assert not rows[full, "vowel", "all"]["whisper_stock_percent"]


def test_a_model_of_another_kind_is_refused(small_judges):
    with pytest.raises(rs.RadarSpeechError, match="as a wav2vec2 model"):
        Embedder(small_judges / "whisper")


def test_whisper_hears_real_speech_and_learns_from_fine_tuning(whisper, recordings):
    speech = rs.read_audio(recordings / "grid" / "train" / "bbaf2n.mp4")  # bin blue at f two now
    heard = whisper.transcribe(speech)
    assert "now" in heard.lower()
    schedule = Schedule(4, learning_rate=1e-4)
    tuned = whisper.fine_tuned([speech], texts=["bin blue at f two now"], schedule=schedule)
    assert tuned.transcribe(speech) == "bin blue at f two now" != heard
    assert whisper.transcribe(speech) == heard


def test_wav2vec_puts_a_quieter_copy_nearer_than_noise(wav2vec, recordings):
    speech = rs.read_audio(recordings / "grid" / "train" / "bbaf2n.mp4")
    hiss = np.random.default_rng(0).normal(0, 0.1, len(speech.samples))
    original, quiet, noise = (
        wav2vec.embed(rs.Audio(samples, speech.rate))
        for samples in (speech.samples, speech.samples / 4, hiss)
    )
    assert original @ quiet > 0.99
    assert original @ noise < 0.9


def test_similarity_is_between_class_centres():
    original = np.array([[1, 0], [0, 5], [1, 0]])
    recovered = np.array([[0, 1], [1, 0], [1, 1]])
    assert centre_similarity(recovered, original=original, classes="aab") == pytest.approx((1 + 0.5**0.5) / 2)


@pytest.mark.parametrize(
    ("heard", "accuracy"),
    [("THE buildings on fire!", 100), ("the on fire", 75), ("a building's on the fire", 50), ("no " * 9, 0)],
)
def test_accuracy_is_what_the_word_error_rate_leaves(heard, accuracy):
    assert word_accuracy(heard, said="The building's on fire.") == accuracy
