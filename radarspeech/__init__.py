"""Speech without a microphone, from a 24 GHz throat radar and a webcam.

The public names are listed in ``__init__.pyi`` and load on first use, so a script that wants only F0
never imports the video, plotting or sound-card libraries.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
