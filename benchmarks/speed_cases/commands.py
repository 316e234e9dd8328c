"""The commands, run in a folder from `write_inputs`."""

from importlib.util import find_spec


def commands() -> dict[str, str]:
    """Return each command's arguments by its name. Those that wait for a device are timed as stages."""
    table = {
        "--help": "--help",
        "pitch": "pitch a.radar.wav -o out",
        "diagnose": "diagnose a.radar.wav",
        "lips": "lips a.mp4 -o out",
        "simulate": "simulate a.mic.wav -o simulated",
        "synthesize": "synthesize pitch.csv formants.csv -o out/spoken.wav",
        "resynthesize": "resynthesize a.mic.wav -o out",
        "train": "train . -o out/speaker.model -j 1",
        "recover": "recover . -m speaker.model -o out",
        "evaluate": "evaluate . -m speaker.model",
        "evaluate --report": "evaluate . -m speaker.model --report out/report.html",
        "paper-experiment": "paper-experiment fifths.csv -j 1",
        "mos": "mos ratings.csv",
    }
    if find_spec("torch"):
        both = "commands {} . --segments segments.csv --offset 0.2 -j 1 "
        table["commands train --epochs 2"] = both.format("train") + "--epochs 2 -o out/commands.model"
        table["commands predict"] = both.format("predict") + "-m out/commands.model -o out/labels.csv"
    return table
