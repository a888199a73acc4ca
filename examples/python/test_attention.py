"""After `eval "$(belay env)"`: pytest examples/python"""

from pathlib import Path

import belay
import numpy as np
import pytest

module = belay.load(Path(__file__).with_name("attention.asc"))


@pytest.mark.belay(socs=["Ascend910B1", "Ascend950PR_9589"])
@pytest.mark.parametrize(("queries", "keys"), [(64, 64), (192, 320)])
def test_agrees_with_numpy(queries, keys):
    random = np.random.default_rng(3)
    q, k, v = (2 * random.standard_normal((rows, 64)).astype(np.float16) for rows in (queries, keys, keys))
    out = np.empty((queries, 64), np.float32)
    scores, weights = belay.scratch(queries * keys * 4), belay.scratch(queries * keys * 2)
    module.attention[queries // 64](q, k, v, belay.out(out), scores, weights, keys)

    exact = np.exp(q.astype(np.float64) @ k.T.astype(np.float64) / 8)
    np.testing.assert_allclose(out, exact / exact.sum(axis=1, keepdims=True) @ v, atol=5e-3, equal_nan=False)
