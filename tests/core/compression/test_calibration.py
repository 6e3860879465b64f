from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from stepmeans.core.compression.calibration import calibrate, calibrate_segments


def one_group(k):
    return np.zeros(k, np.int32)


def naive(rows, sizes, totals):
    """The nearest non-negative solution of rows @ f = totals, by trying every set of zeros."""
    best, least = None, np.inf
    for count in range(1, len(sizes) + 1):
        for kept in map(list, combinations(range(len(sizes)), count)):
            part, root, factors = rows[:, kept], np.sqrt(sizes[kept]), np.zeros(len(sizes))
            factors[kept] = sizes[kept] + root * np.linalg.lstsq(part * root, totals - part @ sizes[kept])[0]
            distance = ((factors - sizes) ** 2 / sizes).sum()
            if factors.min() >= -1e-9 and np.allclose(rows @ factors, totals, atol=1e-8) and distance < least:
                best, least = factors, distance
    return best


def test_worked_by_hand():
    # f1 + f2 = 10 and f1 + 3 f2 = 24.
    factors = calibrate(np.array([[1.0], [3.0]]), np.array([5.0, 5.0]), np.array([24.0]), one_group(2))
    assert factors == pytest.approx([3, 7])


@pytest.mark.parametrize("seed", range(40))
def test_equals_the_nearest_non_negative_solution(seed):
    random = np.random.default_rng(seed)
    values, sizes = random.normal(size=(8, 1 + seed % 3)), random.integers(1, 50, 8).astype(float)
    groups = np.arange(8, dtype=np.int32) % (1 + seed % 2)
    truth = random.random(8) ** 4
    truth *= (np.bincount(groups, sizes) / np.bincount(groups, truth))[groups]
    rows = np.vstack([values.T, np.eye(groups.max() + 1)[groups].T])
    assert calibrate(values, sizes, truth @ values, groups) == pytest.approx(naive(rows, sizes, rows @ truth), abs=1e-5)


@pytest.mark.parametrize("seed", range(60))
def test_meets_what_can_be_met_and_otherwise_misses_least(seed):
    random = np.random.default_rng(seed)
    k, m = random.integers(1, 40), random.integers(1, 9)
    values, sizes = random.standard_t(3, size=(k, m)), random.integers(1, 1000, k).astype(float)
    means = random.normal(size=m) * 0.7
    factors = calibrate(values, sizes, means * sizes.sum(), one_group(k))
    assert factors.min() >= 0
    assert factors.sum() == pytest.approx(sizes.sum(), rel=1e-13)
    miss = np.linalg.norm(factors @ values / sizes.sum() - means)
    if linprog(np.zeros(k), A_eq=np.vstack([values.T, np.ones(k)]), b_eq=[*means, 1]).success:
        assert miss < 1e-9
    else:
        assert miss == pytest.approx(nnls(np.vstack([values.T, np.full(k, 1e4)]), np.array([*means, 1e4]))[1], rel=1e-4)


def test_dependent_and_constant_columns_change_nothing():
    random = np.random.default_rng(0)
    values, sizes, totals = random.normal(size=(30, 2)), np.full(30, 10.0), np.array([20.0, -15.0])
    mix = np.array([[1, 0, 1, 0], [0, 1, -1, 0]])
    plain = calibrate(values, sizes, totals, one_group(30))
    assert calibrate(values @ mix, sizes, totals @ mix, one_group(30)) == pytest.approx(plain)


def test_segments_meet_their_own_totals():
    values, segments = np.array([[0.0], [1], [0], [2]]), np.array([0, 0, 1, 1], np.int32)
    assert calibrate_segments(values, np.full(4, 5.0), np.array([[3.0], [16]]), segments) == pytest.approx([7, 3, 2, 8])


def test_a_segment_that_cannot_is_made_up_for_and_keeps_its_row_count():
    values, segments = np.array([[0.0], [1], [2]]), np.array([0, 0, 1], np.int32)
    assert calibrate_segments(values, np.full(3, 5.0), np.array([[3.0], [11]]), segments) == pytest.approx([6, 4, 5])


def test_segments_that_make_up_for_each_other_leave_the_rest_exact():
    values, segments = np.array([[0.0], [1], [2], [0], [1]]), np.array([0, 0, 1, 2, 2], np.int32)
    factors = calibrate_segments(values, np.full(5, 5.0), np.array([[3.0], [6], [12]]), segments)
    assert factors == pytest.approx([7, 3, 5, 2, 8])
