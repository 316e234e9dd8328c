"""``radarspeech demo``: the whole chain on synthetic takes."""

import tempfile
from pathlib import Path

from radarspeech.cli import terminal
from radarspeech.cli.batch import OutputFolder
from radarspeech.cli.outputs import Overwrite
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs

TRAINING_TAKES = 12


def demo(output: OutputFolder = Path("radarspeech-demo"), overwrite: Overwrite = False) -> None:
    """Train on a drawn face and a simulated radar, then recover a take. Needs no hardware."""
    import numpy as np

    import radarspeech as rs
    from radarspeech.pipeline.synthetic import write_synthetic_take
    from radarspeech.plots.figures import save_figure
    from radarspeech.plots.speech import recovery_figure

    recovered, original, figure = (
        output / name for name in ("recovered.wav", "original.wav", "recovery.png")
    )
    check_outputs(
        [(recovered, kinds.SOUND), (original, kinds.SOUND), (figure, kinds.FIGURE)], overwrite=overwrite
    )
    terminal.say("Making synthetic takes and training on them. The first run also compiles, so it is slower.")
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch, terminal.progress_bar("Demo") as advance:
        *training, test = (
            write_synthetic_take(Path(scratch), f"take{n}", offset=rng.uniform(-0.2, 0.4), rng=rng)
            for n in range(TRAINING_TAKES + 1)
        )
        model = rs.train(training, jobs=1, progress=advance)
        recovery = rs.recover(test.radar, test.video, model)
        rs.write_audio(original, rs.read_audio(test.files[-1]), overwrite=overwrite)
    rs.write_audio(recovered, recovery.speech, overwrite=overwrite)
    save_figure(figure, recovery_figure(recovery, title="A synthetic take"), overwrite=overwrite)
    terminal.say(
        f"{model.report}\nRecovered a new take from radar and video alone, with {recovery.alignment}."
    )
    terminal.say(f"Listen to {recovered} beside {original} (nonsense syllables), and see {figure}.")
