"""The walk through docs/debugging.md: mistakes are planted in the attention example, and found at their lines."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import belay
import numpy as np
import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/python/attention.asc"
SOURCE = EXAMPLE.read_text()
QUERIES, KEYS = 64, 128


def line_of(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


def inputs():
    random = np.random.default_rng(3)
    return [2 * random.standard_normal((rows, 64)).astype(np.float16) for rows in (QUERIES, KEYS, KEYS)]


def launch(module):
    out = np.empty((QUERIES, 64), np.float32)
    scratch = belay.scratch(QUERIES * KEYS * 4), belay.scratch(QUERIES * KEYS * 2)
    module.attention[1](*inputs(), belay.out(out), *scratch, KEYS)
    return out


@pytest.fixture(scope="module")
def short_sum(tmp_path_factory):
    path = tmp_path_factory.mktemp("planted") / "attention.asc"
    path.write_text(SOURCE.replace("ReduceSum(reduced, row, work, keys)", "ReduceSum(reduced, row, work, kTile)"))
    return belay.load(path)


def test_watching_each_stage_finds_the_first_wrong_one(short_sum):
    with (
        belay.watch("attention.asc", line_of("Exp(row")) as exponentials,
        belay.watch("attention.asc", line_of("ReduceSum(")) as sums,
    ):
        launch(short_sum)
    q, k, _ = (array.astype(np.float64) for array in inputs())
    scores = q @ k.T / 8
    exact = np.exp(scores - scores.max(axis=1, keepdims=True))
    np.testing.assert_allclose(exponentials.array().reshape(exact.shape), exact, rtol=1e-4, equal_nan=False)
    np.testing.assert_allclose(exponentials.array("vector1"), exact[32:].ravel(), rtol=1e-4, equal_nan=False)
    np.testing.assert_allclose(sums.array(), exact[:, :64].sum(axis=1), rtol=1e-4, equal_nan=False)


def test_a_line_that_writes_nothing_says_so(short_sum):
    with belay.watch("attention.asc", 1) as comment:
        launch(short_sum)
    with pytest.raises(LookupError, match=r"attention\.asc:1"):
        comment.array()


def test_an_element_is_explained_back_to_the_inputs(short_sum):
    with belay.explain("out", 130) as explanation:
        launch(short_sum)
    for call in ("Fixpipe(", "ReduceSum(", "Exp(row", "DataCopy(a1_"):
        assert f"attention.asc:{line_of(call)}" in explanation.text
    assert re.search(r"ReduceSum .* from 64 elements", explanation.text)


def test_a_nan_is_traced_to_the_line_that_makes_it(tmp_path):
    (tmp_path / "attention.asc").write_text(SOURCE.replace("-largest", "8 * largest"))
    shutil.copy(EXAMPLE.with_name("test_attention.py"), tmp_path)
    command = ["belay", "run", "--trace-nan", "env", "--", sys.executable, "-m", "pytest", "-x", "test_attention.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "Exp makes inf in element" in result.stdout
    assert f"attention.asc:{line_of('Exp(row')} in softmaxOfRows" in result.stdout
