import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radarspeech.lips.segmentation import MASK, fit_ovals


def oval(width, height, center):
    offset = MASK.places - center
    radius = 2 * np.hypot(offset.real / width, offset.imag / height)
    return np.clip(0.5 + (1 - radius) * height * MASK.density / 2, 0, 1)


@given(st.floats(0.7, 1.3), st.floats(0.3, 0.7), st.floats(-0.2, 0.2), st.floats(-0.1, 0.2))
def test_an_oval_is_recovered_despite_a_stray_blot(width, height, x, y):
    mask = oval(width, height, complex(x, y))
    mask[-1, :2] = 1
    *fitted, overlap = fit_ovals(mask[None])[0]
    assert fitted == pytest.approx([width, height, x, y], abs=0.06)
    assert overlap > 0.8


def test_an_empty_mask_overlaps_no_oval():
    assert fit_ovals(np.zeros((1, MASK.rows, MASK.columns)))[0, 4] < 0.01
