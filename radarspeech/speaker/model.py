"""The speaker model, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.io.archives import Format
from radarspeech.regression.kernels import Expansion
from radarspeech.regression.mixture import Expert, Mixture
from radarspeech.regression.projection import Projection
from radarspeech.signals import FormantTrack, LipTrack, PitchTrack
from radarspeech.speaker.appearance import MouthBasis
from radarspeech.speaker.default_model import SentenceTract, Stage
from radarspeech.speaker.paper_model import PaperTract
from radarspeech.speaker.postfilter import Contrast
from radarspeech.speaker.synchrony import Synchrony


class Tract(Protocol):
    """Whatever predicts the synthesizer's controls from the two sensors."""

    def predict(self, pitch: PitchTrack, lips: LipTrack) -> FormantTrack: ...


@dataclass(frozen=True)
class TrainingReport:
    """What a model was trained on, and how well it did.

    Attributes
    ----------
    takes, utterances : int
    seconds : float
        Of speech.
    left_out : list of str
        For each take that was not used, its name and the reason.
    figures : dict
        For each measure, the error on takes that were held out, and that of a constant guess.
    validation : str
        How the takes were held out.
    """

    takes: int
    utterances: int
    seconds: float
    left_out: list[str]
    figures: dict[str, list[float]]
    validation: str = "Cross-validated"

    def __str__(self) -> str:
        lines = [
            f"Trained on {self.takes} takes: {self.utterances} utterances, {self.seconds:.0f} s of speech."
        ]
        if self.left_out:
            lines[0] += f" {len(self.left_out)} left out."
        for name, (error, constant) in self.figures.items():
            lines.append(f"{self.validation} {name}: {error:.1f} (a constant guess: {constant:.1f})")
        return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class SpeakerModel:
    """All that `train` learned about one person.

    Attributes
    ----------
    method : str
    tract : Tract
        Its ``predict(pitch, lips)`` gives a `FormantTrack`.
    synchrony : Synchrony
        Finds the offset between radar and video.
    report : TrainingReport
    """

    method: str
    tract: Tract
    synchrony: Synchrony
    report: TrainingReport

    def __repr__(self) -> str:
        return f"<SpeakerModel, method {self.method!r}, from {self.report.takes} takes>"


_PARTS = (Contrast, Expansion, Expert, Mixture, MouthBasis, PaperTract, Projection, SentenceTract, Stage)
MODEL_FILE = Format("speaker model", 1, (SpeakerModel, Synchrony, TrainingReport, *_PARTS), SpeakerModel)


def save_model(path: str | Path, model: SpeakerModel, *, overwrite: bool = False) -> None:
    """Write a speaker model at exactly `path`."""
    parts = model.tract.stages if isinstance(model.tract, SentenceTract) else [model.tract]
    for regressor in (getattr(part, "regressor", None) for part in parts):
        if not isinstance(regressor, Mixture | Expansion | None):
            raise RadarSpeechError(
                f"This model holds your own {type(regressor).__name__}, which a file without pickle cannot. "
                "Saving it is up to you, for example with joblib.dump(model, path)."
            )
    (_deep_model_file() if model.method == "deep" else MODEL_FILE).write(path, model, overwrite=overwrite)


def load_model(path: str | Path) -> SpeakerModel:
    """Read a speaker model. Nothing in the file is run."""
    with require_file(path).open("rb") as file:
        is_safetensors = file.read(10)[8:] == b'{"'  # its JSON header follows eight bytes of length
    return (_deep_model_file() if is_safetensors else MODEL_FILE).read(path)


def _deep_model_file() -> Format:
    from radarspeech.deep.speaker.tract import DEEP_MODEL_FILE

    return DEEP_MODEL_FILE
