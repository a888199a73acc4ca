import json
import os
import subprocess
import sys
from pathlib import Path

from torch_npu.utils.cpp_extension import NpuExtension

SCRIPT = """import torch, torch_npu
torch.ops.load_library("./libdemo.so")
x = torch.arange(1024.0).npu()
print(torch.equal(torch.ops.demo.twice(x, 1024).cpu(), 2 * x.cpu()))
torch.ops.demo.twice(x, 1016).cpu()
side = torch.npu.Stream()
y = x + 1
with torch.npu.stream(side): y.sum()
torch.ops.demo.twice(x, 2048)
try: torch.npu.synchronize()
except RuntimeError as error: print("out-of-bounds in kernel twice" in str(error))
"""


def test_findings_of_an_extension_give_the_python_line(tmp_path):
    options = NpuExtension("demo", [])
    source = Path(__file__).parent / "fixtures/extension.asc"
    flags = [f"-I{each}" for each in options.include_dirs] + [f"-L{each}" for each in options.library_dirs]
    subprocess.run(
        ["belay", "cc", "-O0", "-shared", source, *flags, "-ltorch_npu", "-o", tmp_path / "libdemo.so"], check=True
    )
    (tmp_path / "script.py").write_text(SCRIPT)
    settings = {**os.environ, "BELAY_FINDINGS": "findings.json", "BELAY_ERROR_EXITCODE": "0"}
    result = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=settings, capture_output=True, text=True, check=False
    )
    assert result.stdout == "True\nTrue\n", result.stderr

    unwritten, race, overrun = json.loads((tmp_path / "findings.json").read_text())["findings"]
    assert (unwritten["kind"], [site["line"] for site in unwritten["sites"]]) == ("uninitialized", [5, 5])
    assert "32 bytes" in unwritten["message"]
    assert (race["kind"], [site["line"] for site in race["sites"]]) == ("host-race", [8, 7, 7])
    assert (overrun["kind"], overrun["launch"]["callers"][0]["line"]) == ("out-of-bounds", 9)
    assert "a tensor of 4096 bytes" in overrun["message"]


def test_import_keeps_the_symbols_of_pytorch_local():
    script = "import ctypes, torch_npu; print(hasattr(ctypes.CDLL(None), '_ZN3c1010TensorImplD1Ev'))"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout == "False\n"
