import importlib.util
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

SUITE = """
import ctypes, pytest, belay, numpy as np
library = ctypes.CDLL("./libracy.so")

def test_first(): library.race()
def test_clean(): pass
def test_again(): library.race()
def test_fails_anyway(): library.race(); assert False
def test_skips_afterwards(): library.race(); pytest.skip()

@pytest.mark.belay(socs=["Ascend910B3", "Ascend950PR_9589"])
def test_chips(belay_soc): assert library.clean() == 0

@pytest.mark.belay(max_microseconds=0.01)
def test_slow(): library.clean()
"""

LIBRARY = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void copy(GM_ADDR x, bool waits) {
    GlobalTensor<float> in;
    in.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> tile(TPosition::VECIN, 0, 64);
    DataCopy(tile, in, 64);
    if (waits) PipeBarrier<PIPE_ALL>();
    Duplicate(tile, 1.0F, 64);
}
int launch(bool waits) {
    void* x;
    aclrtSetDevice(0);
    aclrtMalloc(&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
    copy<<<1>>>((uint8_t*)x, waits);
    return 0;
}
extern "C" int race() { return launch(false); }
extern "C" int clean() { return launch(true); }
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "test_suite.py").write_text(SUITE)
    (folder / "racy.asc").write_text(LIBRARY)
    subprocess.run(["belay", "cc", "-shared", "racy.asc", "-o", "libracy.so"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_a_finding_fails_the_test_that_launched_it(project: Path, options):
    if options and importlib.util.find_spec("xdist") is None:
        pytest.skip("pytest-xdist is not installed")
    # The findings there must not count towards this run.
    command = ["env", "BELAY_ERROR_EXITCODE=0", sys.executable, "-m", "pytest", "--junitxml=report.xml", *options]
    assert subprocess.run(command, cwd=project, capture_output=True, check=False).returncode == 1
    cases = ElementTree.parse(project / "report.xml").iter("testcase")
    failures = {case.get("name"): case.findtext("failure") for case in cases}
    for name in ("test_first", "test_again", "test_fails_anyway", "test_skips_afterwards"):
        assert "race in kernel copy" in failures[name]
        assert "Duplicate(tile, 1.0F, 64);" in failures[name]
    assert failures["test_clean"] is None
    assert failures["test_chips[Ascend910B3]"] is None
    assert "the kernel was built for dav-2201" in failures["test_chips[Ascend950PR_9589]"]
    assert "predicted to take" in failures["test_slow"]
