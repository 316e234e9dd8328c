"""Reading the RVTALL data set (Ge et al. 2023), as ``Processed_sliced_data.zip`` unpacks.

The layout follows the authors' scripts; this has not been run on the real files. Repetitions have gaps, so
a trial's files are joined on their number, which counts from 0 for the Kinect and from 1 for the rest.
The authors' scripts number the sensors' files by place in an unsorted listing, so the join is then checked.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from types import NoneType

import numpy as np

from radarspeech.deep.multimodal.trials import Trial
from radarspeech.deep.series import Series
from radarspeech.errors import RadarSpeechError, require_functions, require_list, require_type, warn
from radarspeech.io.audio import read_audio
from radarspeech.io.tables import read_table
from radarspeech.progress import Progress
from radarspeech.signals import Array, Audio

PAPER_STREAMS = ("laser", "landmarks", "uwb1", "uwb2")
LASER_RATE = 1470
MAP_RATES = {"uwb1": 50, "uwb2": 50, "mmwave": 85}  # inferred; the files do not say
CAMERA_RATE = 30
MOST_MISFIT = 0.3  # seconds; room for a spectrogram's window and a few frames, not fitted to the data
ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".gz", ".tgz"}
LIP_POINTS = slice(48, 68)
LIP_JOINT = re.compile(r"facejoint(16|(1[6-9]|2[0-7])end)_[xyz]")

WORDS = (
    "order assist help ambulance bleed fall shock medical "
    "sanitize doctor accident rescue emergency heart break"
)
TEXTS = {f"word{n}": word for n, word in enumerate(WORDS.split(), start=1)} | {
    "sentences1": "I need help.",
    "sentences2": "Call for an ambulance.",
    "sentences3": "The building's on fire.",
    "sentences4": "Can you smell smoke?",
    "sentences5": "Where's the fire escape?",
    "sentences6": "There's been an accident.",
    "sentences8": "Is there a doctor here?",
}

# For each stream: its top folder, its path below an item's folder, and the number of the first repetition.
FILES = {
    "audio": ("kinect_processed", r"audios/audio_proc_(\d+)\.wav", 0),
    "landmarks": ("kinect_processed", r"landmarkers/land_proc_(\d+)\.csv", 0),
    "lips": ("kinect_processed", r"videos/video_(?:proc_)?(\d+)", 0),
    "laser": ("laser_processed", r"(?:laser_data_person_)?sample(\d+)\.npy", 1),
    "uwb1": ("uwb_processed", r"\d+_\d+_\d+_1_sample(\d+)\.npy", 1),
    "uwb2": ("uwb_processed", r"\d+_\d+_\d+_2_sample(\d+)\.npy", 1),
    "mmwave": ("radar_processed", r"\d+_\d+_\d+_sample(\d+)\.npy", 1),
}
Key = tuple[int, str, int, int]  # subject, kind, item, repetition from 1


def read_rvtall(
    folder: str | Path,
    *,
    streams: Sequence[str] = PAPER_STREAMS,
    sentences: str | Path | None = None,
    progress: Progress = lambda share: None,
) -> list[Trial]:
    """Return the trials that have audio and all of `streams`. Warnings count or name the others.

    Parameters
    ----------
    folder : str or Path
        ``Processed_cut_data``, or the folder that holds it.
    streams : sequence of str
        From "laser", "landmarks" (the Kinect's lip joints), "uwb1", "uwb2", "mmwave" and "lips" (the lip
        points of the video).
    sentences : str or Path, optional
        A CSV file with the columns ``subject``, ``sentence`` and ``text``, for sentences 7, 9 and 10, which
        differ between subjects. Without their text those are left out.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1.

    Returns
    -------
    list of Trial
        Named ``SUBJECT/ITEM/REPETITION``.

    Examples
    --------
    A tree with one trial:

    >>> from pathlib import Path
    >>> from radarspeech import deep
    >>> sound = rs.Audio(0.1 * np.sin(np.arange(16_000) / 10), 16_000)
    >>> rs.write_audio("rvtall/Kinect_Processed/1/word3/audios/audio_proc_0.wav", sound)
    >>> Path("rvtall/laser_processed/1/word3").mkdir(parents=True)
    >>> np.save("rvtall/laser_processed/1/word3/sample1.npy", sound.resampled(1470).samples)
    >>> deep.read_rvtall("rvtall", streams=["laser"])
    [Trial('1/word3/1', 1.00 s, streams: laser)]
    """
    require_type("folder", folder, str, PathLike)
    require_type("sentences", sentences, str, PathLike, NoneType)
    require_functions(progress=progress)
    streams = require_list("streams", streams, str)
    if unknown := set(streams) - (FILES.keys() - {"audio"}):
        raise RadarSpeechError(
            f"RVTALL has no stream {min(unknown)!r}; choose from {', '.join([*FILES][1:])}."
        )
    root, texts = _root(Path(folder)), _read_sentences(sentences) if sentences else {}
    if packed := _still_packed(root):
        warn(f"{packed[0]} is not read; unpack it, and the other archives inside the download, in place.")
    found: dict[Key, dict[str, Path]] = defaultdict(dict)
    for name in ("audio", *streams):
        for key, path in _scan(root, name).items():
            found[key][name] = path
    complete = {key: paths for key, paths in sorted(found.items()) if paths.keys() == {"audio", *streams}}
    if len(complete) < len(found):
        warn(f"{len(found) - len(complete)} of {len(found)} trials lack a recording, and are left out.")

    trials, untold = [], 0
    for done, ((subject, kind, number, repetition), paths) in enumerate(complete.items(), start=1):
        item = f"{kind}{number}"
        name, text = f"{subject}/{item}/{repetition}", texts.get((subject, item), TEXTS.get(item, ""))
        if kind == "sentences" and not text:
            untold += 1
            continue
        try:
            readings = {stream: _read_stream(stream, paths[stream]) for stream in streams}
            content = " ".join(re.findall(r"[\w']+", text.casefold().replace("\u2019", "'"))) or item
            audio = read_audio(paths["audio"])
            trials.append(Trial(readings, audio, name, str(subject), content, kind.removesuffix("s"), text))
        except RadarSpeechError as error:
            warn(f"Left out {name}: {error}")
        progress(done / len(complete))
    if untold:
        warn(
            f"{untold} trials of sentences 7, 9 and 10 are left out; give their text in a table of sentences."
        )
    trials = _well_paired(trials) if trials else []
    if not trials:
        raise RadarSpeechError(
            f"{root} has no trial with audio and {', '.join(streams)}; choose fewer, or unpack the rest."
        )
    return trials


def read_groups(path: str | Path) -> dict[str, str]:
    """Read a CSV file with the columns ``subject`` and ``group``, such as each one's first language."""
    table = read_table(path, required=["subject", "group"])
    subjects = _whole_numbers(table.numbers("subject"), "subject", path)
    return dict(zip(map(str, subjects), table.text("group"), strict=True))


def _read_sentences(path: str | Path) -> Mapping[tuple[int, str], str]:
    table = read_table(path, required=["subject", "sentence", "text"])
    subjects, numbers = (_whole_numbers(table.numbers(name), name, path) for name in ("subject", "sentence"))
    rows = zip(subjects, numbers, table.text("text"), strict=True)
    return {(subject, f"sentences{number}"): text for subject, number, text in rows}


def _whole_numbers(values: Array, name: str, path: str | Path) -> list[int]:
    if not (np.isfinite(values) & (values == values.round())).all():
        raise RadarSpeechError(f"{path}: a {name} is not a whole number; write 1, 2, 3 and so on.")
    return values.astype(int).tolist()


def _root(folder: Path) -> Path:
    for candidate in (folder, *sorted(folder.glob("*/"))):
        if _child(candidate, FILES["audio"][0]):
            return candidate
    raise RadarSpeechError(
        f"{folder} holds no kinect_processed; name RVTALL's Processed_cut_data folder, and unpack the "
        "archives inside it."
    )


def _still_packed(root: Path) -> list[Path]:
    """The archives, of a sensor or of a subject, that have no folder of their name beside them."""
    paths = sorted([*root.glob("*"), *root.glob("*/*")])
    return [
        p for p in paths if p.suffix.lower() in ARCHIVES and not p.with_name(p.name.split(".")[0]).is_dir()
    ]


def _well_paired(trials: list[Trial]) -> list[Trial]:
    """Leave out, and name, each trial with a stream that does not last as long as its sound.

    Some rates are only inferred, so a stream is first scaled by its usual ratio to the sound.
    """
    sound, misfits = np.array([trial.audio.duration for trial in trials]), defaultdict(list)
    for stream in trials[0].streams:
        lengths = np.array([_duration(trial.streams[stream]) for trial in trials])
        lengths /= np.median(lengths / sound) or 1
        for n in np.flatnonzero(abs(lengths - sound) > MOST_MISFIT).tolist():
            misfits[n].append(f"{stream} lasts {lengths[n]:.1f} s")
    for n, faults in sorted(misfits.items()):
        warn(
            f"Left out {trials[n].name}: {', '.join(faults)} and the sound {sound[n]:.1f} s, so they may be "
            "different repetitions; check the numbers in the files' names."
        )
    return [trial for n, trial in enumerate(trials) if n not in misfits]


def _duration(stream: Audio | Series) -> float:
    return stream.duration if isinstance(stream, Audio) else float(np.ptp(stream.times))


def _child(folder: Path, name: str) -> Path | None:
    return next((path for path in sorted(folder.glob("*/")) if path.name.casefold() == name), None)


def _scan(root: Path, stream: str) -> dict[Key, Path]:
    top, below, first = FILES[stream]
    pattern = re.compile(rf"(\d+)/(vowel|word|sentences)_?(\d+)/{below}")
    folder, found = _child(root, top), {}
    for path in sorted(folder.glob("*/*/*" + "/*" * below.count("/"))) if folder else ():
        if match := pattern.fullmatch("/".join(path.parts[len(root.parts) + 1 :]).casefold()):
            subject, kind, item, repetition = match.groups()
            found[int(subject), kind, int(item), int(repetition) - first + 1] = path
    return found


def _read_stream(stream: str, path: Path) -> Audio | Series:
    if stream == "landmarks":
        return _read_joints(path)
    try:
        if stream == "laser":
            return Audio(np.load(path).squeeze(), LASER_RATE)
        if stream == "lips":
            frames = {int(frame.stem): frame for frame in path.glob("landmarkers_cv/[0-9]*.npy")}
            points = [np.load(frames[n])[LIP_POINTS] for n in sorted(frames)]
            return Series(np.array(sorted(frames)) / CAMERA_RATE, points)
        columns = np.abs(np.load(path)).T
        return Series(np.arange(len(columns)) / MAP_RATES[stream], columns)
    except (ValueError, TypeError, EOFError, OSError) as error:
        raise RadarSpeechError(f"{path} is damaged or empty; unpack it again.") from error


def _read_joints(path: Path) -> Series:
    table = read_table(path, required=["time"])
    if not (joints := sorted(filter(LIP_JOINT.fullmatch, table.columns))):
        raise RadarSpeechError(f"{path} has no lip joints such as FaceJoint16.X; unpack it again.")
    times, first_rows = np.unique(table.numbers("time"), return_index=True)
    return Series(times - times[0], np.column_stack([table.numbers(name) for name in joints])[first_rows])
