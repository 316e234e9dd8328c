"""The size of a saved figure. This needs no matplotlib, so a command can check it before its work."""

from numbers import Real

from radarspeech.errors import RadarSpeechError, require_list, require_numbers

Size = tuple[float, float]
DPI = 150

_MOST_PIXELS = 2e8


def check_size(size: Size | None, dpi: float | None) -> None:
    """Raise unless a figure can be `size` inches at `dpi` pixels per inch."""
    inches = [10.0, 10.0] if size is None else require_list("size", size, Real)
    if len(inches) != 2 or not all(1 <= side <= 100 for side in inches):
        raise RadarSpeechError(f"A figure's size is {size}; give width and height, of 1 to 100 inches each.")
    require_numbers(dpi=(dpi := DPI if dpi is None else dpi))
    if not 30 <= dpi <= (most := (_MOST_PIXELS / inches[0] / inches[1]) ** 0.5):
        raise RadarSpeechError(f"dpi is {dpi:g}; at this size give 30 to {most:.0f}, such as 300 for print.")
