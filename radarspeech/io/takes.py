"""Finding takes: the files that the radar, the camera and the microphone made of one recording."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite, isnan
from pathlib import Path

from radarspeech.errors import RadarSpeechError, warn
from radarspeech.io import kinds
from radarspeech.io.output import SOUND_SUFFIXES, VIDEO_SUFFIXES, atomic_path
from radarspeech.io.tables import read_table

ARRAY_SUFFIXES = {".csv", ".txt", ".npy", ".mat"}
NOTES_VERSION = 1


@dataclass(frozen=True)
class Take:
    """The files of one recording, and what is known about it.

    Attributes
    ----------
    name : str
        Names the outputs. Recovery makes no other use of it.
    radar, video : Path
    microphone : Path, optional
        For training and scoring. Without it, a microphone channel of the capture or the video's sound serves.
    offset : float, optional
        The time in the radar file at which the video starts. Without it, the offset is estimated.
    speaker, item : str
        Who spoke and what was said; only for grouping results.
    start, end : float
        The stretch of the video, in seconds, to train on or to score.
    rate, channels : optional
        For `read_capture`.
    region : optional
        For `track_lips`.
    """

    name: str
    radar: Path
    video: Path
    microphone: Path | None = None
    offset: float | None = None
    speaker: str = ""
    item: str = ""
    start: float = 0.0
    end: float = float("inf")
    rate: float | None = None
    channels: str | None = None
    region: tuple[float, float, float, float] | None = None

    def __post_init__(self) -> None:
        for role in ("radar", "video", "microphone"):
            if (path := getattr(self, role)) is not None:
                object.__setattr__(self, role, Path(path))
        if self.offset is not None and not isfinite(self.offset):
            raise RadarSpeechError(
                f"The offset is {self.offset}; give seconds, or leave it out to have it found."
            )

    @property
    def files(self) -> list[Path]:
        """Every recording of the take."""
        return [path for path in (self.radar, self.video, self.microphone) if path]

    def __str__(self) -> str:
        return self.name


def find_takes(source: str | Path) -> list[Take]:
    """List the takes in a folder, or those that a manifest names.

    In a folder a take is ``NAME.radar.wav`` beside a video such as ``NAME.mp4``, with ``NAME.mic.wav`` and
    ``NAME.take.json`` if there are any. A manifest is a CSV file with the columns ``radar`` and ``video``,
    and optionally ``take``, ``microphone``, ``speaker``, ``item``, ``offset_s``, ``start_s`` and ``end_s``.
    """
    source = Path(source)
    if not source.exists():
        raise RadarSpeechError(f"{source}: no such folder or manifest; check the name.")
    takes = list(_scan(source) if source.is_dir() else _read_manifest(source))
    if not takes:
        raise RadarSpeechError(f"{source} holds no takes; a take is NAME.radar.wav beside a video NAME.mp4.")
    return takes


def write_take_notes(
    path: str | Path, *, offset: float | None, speaker: str = "", item: str = "", overwrite: bool = False
) -> None:
    """Write ``NAME.take.json``, which `find_takes` reads with the take's recordings."""
    notes = {"version": NOTES_VERSION, "offset_s": offset, "speaker": speaker, "item": item}
    with atomic_path(path, kinds.TAKE_NOTES, overwrite=overwrite) as scratch:
        scratch.write_text(json.dumps(notes, indent=2) + "\n", encoding="utf-8")


def _scan(folder: Path) -> Iterable[Take]:
    roles: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(".") and path.is_file() and (role := _role(path)):
            name = path.stem if role == "video" else Path(path.stem).stem
            roles[name.casefold()][role].append(path)
    for files in roles.values():
        for paths in files.values():
            if len(paths) > 1:
                raise RadarSpeechError(f"{paths[0]} and {paths[1].name} claim one take; move one away.")
        if not files["radar"]:
            continue
        radar = files["radar"][0]
        name = Path(radar.stem).stem
        if not files["video"]:
            warn(f"{radar} is left out: it has no video such as {name}.mp4 beside it.")
            continue
        offset, speaker, item = _read_notes(files["take"][0]) if files["take"] else (None, "", "")
        yield Take(name, radar, files["video"][0], next(iter(files["mic"]), None), offset, speaker, item)


def _role(path: Path) -> str | None:
    suffix, role = path.suffix.lower(), Path(path.stem).suffix.lower()[1:]
    suffixes = {"radar": SOUND_SUFFIXES | ARRAY_SUFFIXES, "mic": SOUND_SUFFIXES, "take": {".json"}}
    if suffix in suffixes.get(role, ()):
        # `pitch` writes NAME.radar.csv, which is no rival to the sound file that it came from.
        beside_sound = suffix == ".csv" and any(
            path.with_suffix(spelling).exists() for s in SOUND_SUFFIXES for spelling in (s, s.upper())
        )
        return None if beside_sound else role
    return "video" if suffix in VIDEO_SUFFIXES else None


def _read_notes(path: Path) -> tuple[float | None, str, str]:
    try:
        notes = json.loads(path.read_bytes())
        newer = notes["version"] > NOTES_VERSION
        offset = None if notes.get("offset_s") is None else float(notes["offset_s"])
    except (ValueError, KeyError, TypeError) as error:
        raise RadarSpeechError(
            f"{path} is damaged; mend it, or delete it to have the offset found."
        ) from error
    if newer:
        raise RadarSpeechError(f"{path} was written by a newer radarspeech; upgrade to read it.")
    return offset, str(notes.get("speaker", "")), str(notes.get("item", ""))


def _read_manifest(path: Path) -> Iterable[Take]:
    table = read_table(path, required=["radar", "video"])
    text = [table.text(name) for name in ("take", "radar", "video", "microphone", "speaker", "item")]
    numbers = [table.numbers(name).tolist() for name in ("offset_s", "start_s", "end_s")]
    known = {"take", "radar", "video", "microphone", "speaker", "item", "offset_s", "start_s", "end_s", ""}
    if unknown := sorted(set(table.columns) - known):
        warn(f"{path}: ignoring {', '.join(unknown)}; the columns are {', '.join(sorted(known - {''}))}.")

    def locate(name: str) -> Path:
        return path.parent / name.replace("\\", "/")

    for line, name, radar, video, microphone, speaker, item, offset, start, end in zip(
        table.lines, *text, *numbers, strict=True
    ):
        if not radar or not video:
            raise RadarSpeechError(f"{path}, line {line}: name both a radar file and a video.")
        if "/" in name or "\\" in name:
            raise RadarSpeechError(f"{path}, line {line}: the take's name {name!r} must have no slash.")
        if end <= start:
            raise RadarSpeechError(f"{path}, line {line}: end_s must be later than start_s.")
        yield Take(
            name or locate(video).stem,
            locate(radar),
            locate(video),
            locate(microphone) if microphone else None,
            None if isnan(offset) else offset,
            speaker,
            item,
            0.0 if isnan(start) else start,
            float("inf") if isnan(end) else end,
        )
