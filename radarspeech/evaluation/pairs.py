"""Finding captures, each with the reference that its F0 is to be compared with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf, isfinite, isnan
from os import PathLike
from pathlib import Path
from types import NoneType

from radarspeech.errors import RadarSpeechError, require_list, require_numbers, require_type, warn
from radarspeech.io.output import SOUND_SUFFIXES, VIDEO_SUFFIXES
from radarspeech.io.tables import read_table
from radarspeech.io.takes import CAPTURE_SUFFIXES, Take, rival_captures
from radarspeech.signals import Audio, Capture, PitchTrack

TRACK_SUFFIXES = {".csv", ".tsv", ".txt", ".pitchtier"}

_ROLES = {"radar": CAPTURE_SUFFIXES, "truth": TRACK_SUFFIXES, "mic": SOUND_SUFFIXES}
_COLUMNS = ("take", "radar", "reference", "microphone", "video", "offset_s", "start_s", "end_s")


@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    """A capture and its reference, for `compare`.

    Attributes
    ----------
    name : str
        Names its rows and its files.
    radar : Capture, str or Path
        The capture.
    reference : Audio, PitchTrack, str or Path, optional
        Sound or a video, which Praat reads, or an F0 track. By default the capture's microphone channel.
    offset : float, optional
        The time in the capture, in seconds, at which the reference starts. By default it is found.
    start, end : float
        The stretch of the reference to score, in seconds.
    rate, channels : optional
        For a file, as in `read_capture`.

    Examples
    --------
    >>> rs.Pair("hello", "raw/0007.wav", "laryngograph/0007.csv", offset=0.25)
    <Pair 'hello': 0007.wav against 0007.csv>
    """

    name: str
    radar: Capture | str | Path
    reference: Audio | PitchTrack | str | Path | None = None
    _: KW_ONLY
    offset: float | None = None
    start: float = 0.0
    end: float = inf
    rate: float | None = None
    channels: str | None = None

    def __post_init__(self) -> None:
        check_name("A capture's name", self.name)
        require_type("radar", self.radar, Capture, str, PathLike)
        require_type("reference", self.reference, Audio, PitchTrack, str, PathLike, NoneType)
        require_type("channels", self.channels, str, NoneType)
        optional = {"offset": self.offset, "rate": self.rate}
        require_numbers(
            start=self.start, end=self.end, **{n: v for n, v in optional.items() if v is not None}
        )
        if not (isfinite(self.offset or 0) and self.start < self.end):
            raise RadarSpeechError(f"{self.name}: give a finite offset, and an end that is after the start.")

    def __repr__(self) -> str:
        radar, reference = (
            Path(each).name if isinstance(each, str | PathLike) else type(each).__name__
            for each in (self.radar, self.reference)
        )
        return f"<Pair {self.name!r}: {radar} against {reference if self.reference else 'its microphone'}>"

    @property
    def files(self) -> list[Path]:
        """Those of the two that are files."""
        return [Path(each) for each in (self.radar, self.reference) if isinstance(each, str | PathLike)]


def check_name(what: str, name: str) -> None:
    """Raise unless `name` can be part of a file's name."""
    require_type(what, name, str)
    if not name or set(name) & set("/\\\0"):
        raise RadarSpeechError(f"{what} is {name!r}; give one with no slash, since it names files.")


def as_pairs(source: str | Path | Sequence[Pair | Take], *, has_microphone: bool = False) -> list[Pair]:
    """Return the pairs of a folder, a manifest or a list.

    With `has_microphone`, which says that captures hold one, that channel comes before a video's sound.
    """
    if not isinstance(source, str | PathLike):
        items = require_list("source", source, Pair, Take)
        pairs = [_of_take(item, has_microphone) if isinstance(item, Take) else item for item in items]
    elif (path := Path(source)).is_dir():
        pairs = list(_scan(path, has_microphone))
    elif path.is_file() and path.suffix.lower() in TRACK_SUFFIXES:
        pairs = list(_read_manifest(path, has_microphone))
    else:
        raise RadarSpeechError(f"{source} is no folder or manifest; for one capture, use pitch --reference.")
    if not pairs:
        raise RadarSpeechError(
            f"{source} holds no captures; name them NAME.radar.wav beside NAME.mic.wav, or list them in a "
            "CSV file with the columns radar and reference."
        )
    name, count = Counter(pair.name.casefold() for pair in pairs).most_common(1)[0]
    if count > 1:
        raise RadarSpeechError(f"{count} captures are called {name}; give each a name of its own.")
    return pairs


def _of_take(take: Take, has_microphone: bool) -> Pair:
    is_channel = has_microphone or "mic" in (take.channels or "").lower()
    reference = take.microphone or (None if is_channel else take.video)
    span = {"start": take.start, "end": take.end}
    return Pair(take.name, take.radar, reference, rate=take.rate, channels=take.channels, **span)


def _scan(folder: Path, has_microphone: bool) -> Iterator[Pair]:
    paths = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith(".")]
    roles: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        suffix, (name, _, role) = path.suffix.lower(), path.stem.casefold().rpartition(".")
        if name and suffix in _ROLES.get(role, ()):
            roles[name][role].append(path)
        elif suffix in VIDEO_SUFFIXES and not has_microphone:
            roles[path.stem.casefold()]["video"].append(path)
    for files in roles.values():
        if captures := rival_captures(files["radar"]):
            references = files["truth"] or files["mic"] or files["video"]
            for rivals in (captures, references):
                if len(rivals) > 1:
                    raise RadarSpeechError(f"{rivals[0]} and {rivals[1].name} claim one take; move one away.")
            yield Pair(Path(captures[0].stem).stem, captures[0], next(iter(references), None))
        elif strays := files["truth"] or files["mic"]:
            warn(f"{strays[0]} is not used: it has no capture such as {Path(strays[0].stem).stem}.radar.wav.")
    if has_microphone and not any(files["radar"] for files in roles.values()):
        yield from (Pair(path.stem, path) for path in paths if path.suffix.lower() in SOUND_SUFFIXES)


def _read_manifest(path: Path, has_microphone: bool) -> Iterator[Pair]:
    table = read_table(path, required=["radar"])
    if unknown := sorted(set(table.columns) - {*_COLUMNS, "speaker", "item", ""}):
        warn(f"{path}: ignoring {', '.join(unknown)}; the columns are {', '.join(_COLUMNS)}.")
    files = [
        [cell and path.parent / cell.replace("\\", "/") for cell in table.text(n)] for n in _COLUMNS[1:5]
    ]
    numbers = [table.numbers(name).tolist() for name in _COLUMNS[5:]]
    for line, name, radar, reference, microphone, video, offset, start, end in zip(
        table.lines, table.text("take"), *files, *numbers, strict=True
    ):
        if not radar:
            raise RadarSpeechError(f"{path}, line {line}: name a radar file.")
        yield Pair(
            name or radar.stem.removesuffix(".radar"),
            radar,
            reference or microphone or (None if has_microphone else video) or None,
            # Beside a video, the offset is that of its picture, as for `train`; the sound tells its own.
            offset=None if isnan(offset) or (video and not reference) else offset,
            start=0.0 if isnan(start) else start,
            end=inf if isnan(end) else end,
        )
