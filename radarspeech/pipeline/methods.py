"""The ways of training and recovering."""

from typing import Literal

Method = Literal["default", "paper", "deep"]


def stage_method_for(method: str) -> Literal["default", "paper"]:
    """Return the method of the F0 and lip trackers that goes with a speaker model's."""
    return "paper" if method == "paper" else "default"
