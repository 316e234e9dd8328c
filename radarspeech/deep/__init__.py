"""Neural networks, which need the ``deep`` extra. The public names load when they are first used."""

from importlib.util import find_spec

import lazy_loader

from radarspeech.errors import RadarSpeechError

if missing := [name for name in ("torch", "safetensors", "transformers") if find_spec(name) is None]:
    raise RadarSpeechError(
        f'The deep module needs {", ".join(missing)}; in a clone of radarspeech, run: pip install ".[deep]"'
    )

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
