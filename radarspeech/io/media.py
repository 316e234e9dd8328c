"""Opening sound and video files with FFmpeg."""

from functools import partial
from pathlib import Path
from typing import Any

import av


def open_media(path: Path, **options: str) -> av.container.InputContainer:
    """Open a local file. A name with a colon is no URL, and a playlist cannot reach the network."""
    open_file: Any = partial(av.open, str(path.absolute()), options={"protocol_whitelist": "file", **options})
    try:
        return open_file()
    except UnicodeDecodeError:  # a tag that is not UTF-8; PyAV 19 needs no telling, but Python 3.11 lacks it
        return open_file(metadata_errors="replace")
