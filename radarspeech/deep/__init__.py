"""Neural networks, which need the ``deep`` extra. The public names load when they are first used."""

from importlib.util import find_spec

import lazy_loader

from radarspeech.errors import RadarSpeechError

if missing := [name for name in ("torch", "safetensors", "transformers") if find_spec(name) is None]:
    raise RadarSpeechError(
        f'The deep module needs {", ".join(missing)}; in a clone of radarspeech, run: pip install ".[deep]"'
    )

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    # The manual of 0.1 calls write_results by a name that radarspeech has for another function.
    return _load("write_results" if name == "write_report" else name)
