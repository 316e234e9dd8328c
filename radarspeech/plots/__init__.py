"""Plots of each stage, in one style. `plot` draws any value in one call.

A ``plot_`` function takes an optional `ax` and returns the axes that it drew on. A ``_figure`` function
returns a figure of several panels, for `save_figure`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
