"""Random changes to the shape of a face."""

import numpy as np

from radarspeech.signals.fields import Array


class Reshaping:
    """A mirror image or not, a turn of the head, other proportions, thinner or fuller lips, a smile."""

    def __init__(self, *, grinning: bool, rng: np.random.Generator) -> None:
        self._mirror = -1 if rng.random() < 0.5 else 1
        self._yaw = float(np.clip(rng.normal(0, 0.15), -0.35, 0.35))  # 0.22 is a turn of about 30 degrees
        self._narrow, self._long = np.exp(rng.normal(0, 0.06, 2)).tolist()
        self._shear, self._lift, self._brow = rng.normal(0, (0.03, 0.06, 0.05)).tolist()
        self._thin = float(np.clip(np.exp(rng.normal(-0.05 if grinning else 0.07, 0.25)), 0.62, 1.7) - 1)
        self._pursed = float(np.clip(rng.normal(-0.25 if grinning else -0.01, 0.1), -0.42, 0.4))
        self._smile = rng.normal(0.11 if grinning else 0.01, 0.06)

    def old_places(self, places: Array) -> Array:
        """Return where each place on the new face was on the old one."""
        x, y = places.real * self._narrow * (1 + 3 * self._yaw**2), places.imag * self._long
        # As the head turns, what stands out moves one way, and what lies back moves the other.
        nose = np.exp(-(((x - self._yaw) / 0.45) ** 2) - ((y + 0.68) / 0.33) ** 2)
        upper = np.clip(-y - 0.5, 0, 0.8)
        x = x + self._yaw * (x * x / (1 + 0.3 * x * x) - 0.9 * nose + 0.5 * upper) + self._shear * y

        near = np.exp(-((x * x / 1.44) ** 2) - (y / 0.7) ** 2)
        y = y + near * (self._thin * 0.3 * np.tanh(y / 0.3) + self._smile * np.minimum(3 * x * x, 1.3))
        y = y + self._lift * np.tanh(np.minimum(y + 0.25, 0) * 3) + self._brow * upper
        x = x + near * self._pursed * 0.7 * np.tanh(x / 0.7)
        return self._mirror * x + 1j * y

    def new_places(self, old: Array) -> Array:
        """The inverse of `old_places` near the mouth, by Newton's method along each axis."""
        places = np.zeros_like(old)
        for _ in range(4):
            here, to_the_right, below = self.old_places(places + np.array([[0], [0.01], [0.01j]]))
            miss = old - here
            places += 0.01 * (miss.real / (to_the_right - here).real + 1j * miss.imag / (below - here).imag)
        return places
