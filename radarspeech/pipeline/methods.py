"""The ways of training and recovering."""

from typing import Literal, get_args

from radarspeech.errors import RadarSpeechError

Method = Literal["default", "paper", "deep"]


def stage_method_for(method: str) -> Literal["default", "paper"]:
    """Return the method of the F0 and lip trackers that goes with a speaker model's."""
    return "paper" if method == "paper" else "default"


def check_method(method: str) -> None:
    """Raise unless there is such a method."""
    if method not in get_args(Method):
        raise RadarSpeechError(f"There is no method {method!r}; choose from {', '.join(get_args(Method))}.")
