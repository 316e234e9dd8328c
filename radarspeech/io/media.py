"""Opening sound and video files with FFmpeg."""

from pathlib import Path

import av


def open_media(path: Path, **options: str) -> av.container.InputContainer:
    """Open a local file. A name with a colon is no URL, and a playlist cannot reach the network."""
    local = {"protocol_whitelist": "file", **options}
    return av.open(str(path.absolute()), options=local, metadata_errors="replace")
