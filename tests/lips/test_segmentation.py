import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from radarspeech.lips.network import FilterStack, Layer
from radarspeech.lips.segmentation import MASK, fit_ovals, shows_mouth


def oval(width, height, center):
    offset = MASK.places - center
    radius = 2 * np.hypot(offset.real / width, offset.imag / height)
    return np.clip(0.5 + (1 - radius) * height * MASK.density / 2, 0, 1)


@given(st.floats(0.7, 1.3), st.floats(0.3, 0.7), st.floats(-0.2, 0.2), st.floats(-0.1, 0.2))
def test_an_oval_is_recovered_despite_a_stray_blot(width, height, x, y):
    mask = oval(width, height, complex(x, y))
    mask[-1, :2] = 1
    *fitted, confidence = fit_ovals(mask[None])[0]
    assert fitted == pytest.approx([width, height, x, y], abs=0.06)
    assert confidence > 0.8


def test_an_empty_mask_shows_no_mouth():
    assert not shows_mouth(fit_ovals(np.zeros((1, MASK.rows, MASK.columns)))[:, 4])


@pytest.mark.parametrize(
    "layer", [Layer(2), Layer(2, 4, 2), Layer(2, dilation=2, padding=2), Layer(2, 6, padding=0)]
)
def test_a_layer_of_filters_is_a_correlation(layer):
    rng = np.random.default_rng(0)
    maps, weights = rng.normal(size=(9, 8, 10, 3)), rng.normal(size=(layer.size, layer.size, 3, 2))
    stack = FilterStack("one layer", (layer,))
    stack.arrays = {"weights0": weights, "bias0": np.array([0, 5])}

    span = layer.dilation * (layer.size - 1) + 1
    kernel = np.zeros((span, span, 3))
    kernel[:: layer.dilation, :: layer.dilation] = weights[..., 1]
    padded = np.pad(maps[-1], [(layer.padding,) * 2] * 2 + [(0, 0)])
    expected = correlate(padded, kernel, mode="valid")[:: layer.stride, :: layer.stride, 0] + 5
    assert stack(maps)[-1, ..., 1] == pytest.approx(expected, abs=1e-4)
