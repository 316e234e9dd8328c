"""What `benchmarks.speed` measures."""

from typing import NamedTuple


class Size(NamedTuple):
    utterances: int
    """Of the take, each about 2.7 s long."""
    vmd_samples: int
    regression_rows: int
    listeners: int


SIZES = {"small": Size(2, 1000, 200, 3), "large": Size(22, 16_000, 1500, 300)}
