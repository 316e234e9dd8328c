import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

import radarspeech as rs


def wavy(count, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (count, 2))
    return x, np.c_[np.sin(4 * x[:, 0]), 50 + x[:, 1]] + rng.normal(0, 0.1, (count, 2))


@parametrize_with_checks(
    [rs.LSSVMRegressor(), rs.LSSVMRegressor(n_centers=60), rs.LSSVMRegressorCV(sigmas=(1, 2))]
)
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


@given(st.floats(0.1, 100), st.floats(0.2, 3), st.integers(0, 99))
def test_it_solves_the_papers_linear_system(gamma, sigma, seed):
    x, y = wavy(40, seed)
    kernel = rbf_kernel(x, gamma=1 / (2 * sigma**2))
    system = np.block([[0, np.ones(40)], [np.ones((40, 1)), kernel + np.eye(40) / gamma]])
    bias, *alpha = np.linalg.solve(system, np.vstack([[0, 0], y]))
    model = rs.LSSVMRegressor(gamma=gamma, sigma=sigma).fit(x, y)
    np.testing.assert_allclose(model.expansion_.alpha, alpha, atol=1e-6)
    np.testing.assert_allclose(model.predict(x), kernel @ alpha + bias, atol=1e-6)


def test_each_output_may_have_its_own_settings():
    x, y = wavy(60)
    together = rs.LSSVMRegressor(gamma=[5, 50], sigma=[0.3, 2]).fit(x, y).predict(x)
    np.testing.assert_allclose(
        together[:, 1], rs.LSSVMRegressor(gamma=50, sigma=2).fit(x, y[:, 1]).predict(x)
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_fixed_size_form_is_close_to_the_exact_one(dtype):
    x, y = wavy(1500)
    exact = rs.LSSVMRegressor(sigma=0.5).fit(x, y).predict(x)
    small = rs.LSSVMRegressor(sigma=0.5, n_centers=200).fit((x + 1000).astype(dtype), y)
    assert len(small.expansion_.centers) == 200
    assert np.std(small.predict((x + 1000).astype(dtype)) - exact) < 0.02


def test_cross_validation_leaves_whole_takes_out():
    x, y = wavy(120)
    takes = np.arange(120) % 4
    model = rs.LSSVMRegressorCV(per_output=False).fit(x, y, takes)
    plain = rs.LSSVMRegressor(gamma=model.gamma_[0], sigma=model.sigma_[0])
    refitted = cross_val_predict(plain, x, y, groups=takes, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(model.cv_predictions_, refitted, atol=1e-3)


def test_a_rough_output_gets_a_narrower_kernel_than_a_smooth_one():
    model = rs.LSSVMRegressorCV().fit(*wavy(300))
    assert model.sigma_[0] < model.sigma_[1]


def test_bad_settings_are_named():
    with pytest.raises(rs.RadarSpeechError, match="gamma is -1"):
        rs.LSSVMRegressor(gamma=-1).fit(*wavy(10))
    with pytest.raises(rs.RadarSpeechError, match="set n_centers"):
        rs.LSSVMRegressor().fit(*wavy(30_000))
