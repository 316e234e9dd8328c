"""``radarspeech demo``: the whole chain on synthetic takes."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import OutputFolder
from radarspeech.cli.outputs import Overwrite
from radarspeech.errors import RadarSpeechError
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs

if TYPE_CHECKING:
    from radarspeech.io.takes import Take
    from radarspeech.speaker.model import SpeakerModel

TRAINING_TAKES = 12
LIVE_UTTERANCES = 3
LATENCY_S = 0.2


def demo(
    output: OutputFolder = Path("radarspeech-demo"),
    live: Annotated[bool, typer.Option("--live", help="Speak the take as it plays, as 'live' does.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Train on a drawn face and a simulated radar, then recover a take. Needs no hardware."""
    import numpy as np

    import radarspeech as rs
    from radarspeech.pipeline.synthetic import babble, write_synthetic_take

    recovered, original, figure = (
        output / name for name in ("recovered.wav", "original.wav", "recovery.png")
    )
    sounds = [(recovered, kinds.SOUND), (original, kinds.SOUND)]
    check_outputs(sounds if live else [*sounds, (figure, kinds.FIGURE)], overwrite=overwrite)
    terminal.say("Making synthetic takes and training on them. The first run also compiles, so it is slower.")
    rng = np.random.default_rng(0)

    def make_take(name: str, *, utterances: int = 1) -> "Take":
        offset, truth = rng.uniform(-0.2, 0.4), babble(utterances=utterances, rng=rng)
        return write_synthetic_take(Path(scratch), name, truth=truth, offset=offset, rng=rng)

    with tempfile.TemporaryDirectory() as scratch:
        with terminal.progress_bar("Demo") as advance:
            training = [make_take(f"take{n}") for n in range(TRAINING_TAKES)]
            test = make_take("test", utterances=LIVE_UTTERANCES if live else 1)
            model = rs.train(training, latency=LATENCY_S if live else None, jobs=1, progress=advance)
        terminal.say(str(model.report))
        rs.write_audio(original, rs.read_audio(test.files[-1]), overwrite=overwrite)
        if live:
            _speak_live(test, model, recovered, overwrite=overwrite)
        else:
            _recover(test, model, recovered, figure, overwrite=overwrite)
    see = "" if live else f", and see {figure}"
    terminal.say(f"Listen to {recovered} beside {original} (nonsense syllables){see}.")


def _recover(take: "Take", model: "SpeakerModel", speech: Path, figure: Path, *, overwrite: bool) -> None:
    import radarspeech as rs
    from radarspeech.plots.figures import save_figure
    from radarspeech.plots.speech import recovery_figure

    recovery = rs.recover_take(take, model)
    rs.write_audio(speech, recovery.speech, overwrite=overwrite)
    save_figure(figure, recovery_figure(recovery, title="A synthetic take"), overwrite=overwrite)
    terminal.say(f"Recovered a new take from radar and video alone, with {recovery.alignment}.")


def _speak_live(take: "Take", model: "SpeakerModel", speech: Path, *, overwrite: bool) -> None:
    from radarspeech.cli.speak_live import follow
    from radarspeech.live.outputs import Loudspeaker, Output, SpeechFile
    from radarspeech.live.session import run_live
    from radarspeech.live.sources import Replay

    outputs: list[Output] = [SpeechFile(speech, overwrite=overwrite)]
    try:
        outputs.append(Loudspeaker())
    except RadarSpeechError:
        terminal.say("There is no loudspeaker to play on ('radarspeech devices' says more).")
    follow(run_live(Replay(take, model=model), model, outputs), outputs)
