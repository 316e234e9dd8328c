"""Versioned safetensors files. Like the package's other models, they hold arrays and JSON, and no pickle."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from radarspeech.errors import require_file
from radarspeech.io import kinds
from radarspeech.io.archives import Format
from radarspeech.io.output import atomic_path

HEADER = "radarspeech"


class TensorFormat(Format):
    """A `Format` whose files are safetensors, with its header in their metadata."""

    def write(self, path: str | Path, content: object, *, overwrite: bool = False) -> None:
        """Write `content` at exactly `path`."""
        header, arrays = self.pack(content)
        # safetensors copies an array's memory as it lies, whatever its strides.
        in_order = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        with atomic_path(path, kinds.archive(self.kind), overwrite=overwrite) as scratch:
            scratch.write_bytes(save(in_order, metadata={HEADER: header}))

    def read(self, path: str | Path) -> Any:
        """Read what `write` wrote, refusing another kind of file or a later version."""
        path = require_file(path)
        try:
            with safe_open(path, framework="numpy") as file:
                header, names = file.metadata()[HEADER], file.keys()
                arrays = {name: file.get_tensor(name) for name in names}
        except (SafetensorError, KeyError, TypeError) as error:
            raise self.damaged(path) from error
        return self.unpack(path, header, arrays)
