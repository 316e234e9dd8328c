import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import correlate

from radarspeech.lips.network import Conv, ConvNet, read_parameters

LAYERS = st.builds(Conv, *(st.integers(*span) for span in [(1, 20), (1, 4), (1, 2), (1, 3), (0, 4)]))


def by_scipy(maps, weights, bias, layer):
    span = layer.dilation * (layer.kernel - 1) + 1
    kernels = np.zeros((layer.channels, span, span, maps.shape[2]))
    kernels[:, :: layer.dilation, :: layer.dilation] = np.moveaxis(weights, 3, 0)
    padded = np.pad(maps, [(layer.padding,) * 2] * 2 + [(0, 0)])
    outputs = np.dstack([correlate(padded, kernel, mode="valid") for kernel in kernels])
    return outputs[:: layer.stride, :: layer.stride] + bias


@settings(max_examples=40, deadline=None)
@given(first=LAYERS, rows=st.integers(10, 14), columns=st.integers(10, 14), inputs=st.integers(1, 3))
def test_a_network_is_correlations_with_relus_and_skips(tmp_path_factory, first, rows, columns, inputs):
    rng = np.random.default_rng(0)
    layers = first, Conv(first.channels), Conv(2)
    maps = rng.normal(size=(17, rows, columns, inputs))
    expected, arrays = maps[-1], {}
    for index, layer in enumerate(layers):
        weights = 0.2 * rng.normal(size=(layer.kernel, layer.kernel, expected.shape[2], layer.channels))
        arrays |= {f"weights{index}": weights, f"bias{index}": rng.normal(size=layer.channels)}
        outputs = by_scipy(expected, weights, arrays[f"bias{index}"], layer)
        expected = outputs.clip(0, None) + (expected if outputs.shape == expected.shape else 0)
    path = tmp_path_factory.mktemp("network") / "weights.npz"
    np.savez(path, **arrays)
    network = ConvNet("three layers", layers)
    network.parameters = read_parameters(path)
    assert network(maps)[-1] == pytest.approx(outputs, abs=1e-3)
