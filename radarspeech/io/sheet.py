"""Columns as a file holds them, before it is known which are clocks and which are channels."""

from dataclasses import dataclass

from radarspeech.io.headings import Heading, StatedRate
from radarspeech.signals import Array


@dataclass(frozen=True)
class Sheet:
    """Columns of one length, real or complex, each with its heading.

    Attributes
    ----------
    columns : list of ndarray, shape (n,)
    headings : list of Heading
    rate : StatedRate, optional
        What the file says beside the columns.
    segmented : bool
        Whether the header comes again between the rows.
    """

    columns: list[Array]
    headings: list[Heading]
    rate: StatedRate | None = None
    segmented: bool = False
