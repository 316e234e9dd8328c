"""One call that draws any value."""

import inspect
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech import plots
from radarspeech.errors import RadarSpeechError

# By name, so that drawing an F0 track does not import the video and speech libraries.
_DRAWN_BY = {
    "Audio": "plot_waveform",
    "Capture": "plot_spectrogram",
    "PitchTrack": "plot_pitch",
    "LipTrack": "plot_lips",
    "FormantTrack": "plot_formants",
    "Decomposition": "plot_modes",
    "VoiceQuality": "plot_cycles",
    "Diagnosis": "plot_diagnosis",
    "Recovery": "recovery_figure",
    "Comparison": "plot_comparison",
}


def plot(value: object, **options: Any) -> Axes | Figure:
    """Draw a value in the usual way for its type.

    Parameters
    ----------
    value : Audio, Capture, a track, Decomposition, VoiceQuality, Diagnosis, Recovery or Comparison
        Sound is drawn as a waveform, and a capture as a spectrogram.
    **options
        Those of the function that draws it, such as `ax`, or a track's `reference`.

    Returns
    -------
    Axes, or the Figure of a Diagnosis or a Recovery

    Examples
    --------
    >>> rs.plots.plot(rs.PitchTrack([0, 1], [110, 140])).get_ylabel()
    'F0 (Hz)'
    """
    kind = type(value).__name__
    if kind not in _DRAWN_BY:
        raise RadarSpeechError(f"Cannot plot a value of type {kind}; give {', '.join(_DRAWN_BY)}.")
    draw: Callable[..., Axes | Figure] = getattr(plots, _DRAWN_BY[kind])
    _, *known = inspect.signature(draw).parameters
    if unknown := sorted(options.keys() - known):
        raise RadarSpeechError(f"The plot of a {kind} has no option {unknown[0]}; it has {', '.join(known)}.")
    return draw(value, **options)
