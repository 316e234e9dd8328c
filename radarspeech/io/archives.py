"""Versioned ``.npz`` files of nested dictionaries of arrays and plain values. They hold no pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.io.output import atomic_path

MAX_BYTES = 4_000_000_000

Tree = dict[str, Any]


def write_archive(path: str | Path, tree: Tree, *, kind: str, version: int) -> None:
    """Write `tree` at exactly `path`: each array as a member, and the rest as JSON that refers to them."""
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}

    header = json.dumps({"kind": kind, "version": version, "content": tree}, default=set_aside)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.frombuffer(header.encode(), np.uint8), **arrays)


def read_archive(path: str | Path, *, kind: str, version: int) -> Tree:
    """Read what `write_archive` wrote, refusing another kind of file or a later version."""
    path = require_file(path)
    try:
        with np.load(path, allow_pickle=False) as archive:
            too_large = sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES
            header = (
                {}
                if too_large
                else json.loads(
                    archive["header"].tobytes(),
                    object_hook=lambda node: archive[node["array"]] if set(node) == {"array"} else node,
                )
            )
        found_kind, newer, content = header["kind"], header["version"] > version, header["content"]
    except (ValueError, KeyError, TypeError, EOFError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise RadarSpeechError(
            f"{path} is damaged, or is not a {kind}; restore it or make it again."
        ) from error
    if found_kind != kind:
        raise RadarSpeechError(f"{path} is a {found_kind}; name a {kind} instead.")
    if newer:
        raise RadarSpeechError(f"{path} was written by a newer radarspeech; upgrade to read it.")
    return content
