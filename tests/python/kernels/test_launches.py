import ctypes
from pathlib import Path

import belay
import numpy as np
import pytest

SOURCE = Path(__file__).parent / "fixtures/kernels.asc"
module = belay.load(SOURCE)


def ramp(count, dtype=np.float32):
    return np.arange(1, count + 1, dtype=dtype)


def test_numbers_and_structs_arrive_as_the_source_lays_them_out():
    out = np.empty(11, np.float32)
    plan = module.Plan(200, narrow=0.25, mode=1)
    plan.window.weights[2] = 9
    module.echo[1](belay.out(out), plan, -128, 2.5, brain=1 + 3 / 256, flag=True)
    assert out.tolist() == [200, 7, -3, 1.5, 9, 0.25, 1, -128, 2.5, 1, 1 + 4 / 256]


def test_one_process_has_both_chips_and_a_struct_may_stand_for_memory():
    out = np.empty(1, np.int64)
    other = belay.load(SOURCE, soc="ascend950pr_9589")
    for loaded, architecture in ((module, 2201), (other, 3510), (module, 2201)):
        loaded.from_memory[1](belay.out(out), loaded.Plan(large=1 << 40))
        assert out[0] == (1 << 40) + architecture


def test_templates_are_deduced_or_named_and_views_may_overlap():
    x, y = ramp(128, np.float16), np.empty(128, np.float16)
    module.scale[1](x, belay.out(y), 128)
    np.testing.assert_array_equal(y, 2 * x)
    both = ramp(192)
    module.scale.instance(np.float32, 3)[1](both[:128], both[64:], 128)
    np.testing.assert_array_equal(both, np.concatenate([ramp(64), 3 * ramp(64), 9 * ramp(64)]))


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda x: module.scale[1](x, x), TypeError, r"takes 3 arguments \(x, y, count\), but got 2"),
        (
            lambda x: module.scale[1](x, x.astype(np.int32), 64),
            TypeError,
            "y must have elements of float32, but has int32",
        ),
        (lambda x: module.scale[1](x, x[::2], 64), ValueError, "y is not contiguous"),
        (lambda x: module.scale[1](x, x, -1), ValueError, "count is -1, which does not fit uint32"),
        (lambda x: module.scale[1](x, x, 6.4), TypeError, "count must be an integer"),
        (lambda x: module.scale[1](x, [1.0], 64), TypeError, "y must be an array"),
        (lambda x: module.scale[0](x, x, 64), ValueError, "block count is 0"),
        (lambda x: module.scale[1](None, None, 64), TypeError, "do not tell T"),
        (lambda x: module.scale(x, x, 64), TypeError, "how many blocks"),
        (lambda x: module.echo[1](x, module.Plan(256), 0, 0, 0, 0), ValueError, "plan.small is 256"),
        (lambda x: module.echo[1](x, module.Window(), 0, 0, 0, 0), TypeError, "plan must be a Plan"),
        (lambda x: module.echo[1](x, ctypes.c_int(), 0, 0, 0, 0), ValueError, "plan has 4 bytes"),
        (lambda x: module.Plan(rows=1), TypeError, "no field rows"),
        (lambda x: module.absent, AttributeError, "it has Plan, Window, echo"),
        (lambda x: belay.load(SOURCE, soc="Ascend1"), ValueError, "unknown SoC"),
        (lambda x: belay.load_inline("int f() { return absent; }"), belay.CompileError, "inline.asc:1:18: error"),
    ],
)
def test_mistakes_get_plain_errors(call, error, text):
    with pytest.raises(error, match=text):
        call(ramp(64))


def test_an_overrun_names_the_parameter_and_both_lines_every_time():
    for _ in range(2):
        with pytest.raises(belay.KernelError, match="of the tensor y of 256 bytes") as raised:
            module.scale[1](ramp(128), ramp(64), 128)
        (finding,) = raised.value.findings
        assert (finding["kind"], finding["severity"]) == ("out-of-bounds", "fault")
        assert "DataCopy(out[first], tile, TILE);" in str(raised.value)
        assert finding["launch"]["line"] == raised.tb.tb_lineno


def test_outputs_must_be_written_whole_and_read_only_arrays_not_at_all():
    with pytest.raises(belay.KernelError, match="leaves 12 of the 268 bytes of y unwritten"):
        module.scale[1](ramp(64), belay.out(ramp(67)), 64)
    fixed = ramp(64)
    fixed.flags.writeable = False
    with pytest.raises(belay.KernelError, match="changed y, which is read-only"):
        module.scale[1](ramp(64), fixed, 64)
    np.testing.assert_array_equal(fixed, ramp(64))


def test_an_edit_is_picked_up_and_simt_takes_a_grid(tmp_path):
    out = np.empty(12, np.int32)
    for step in (3, 5):
        source = tmp_path / "with space.asc"
        source.write_text(
            f"__global__ void fill(int* out) {{ out[blockIdx.x * 4 + threadIdx.y] = threadIdx.y * {step}; }}"
        )
        belay.load(source, flags=["--enable-simt"]).fill[3, (1, 4)](belay.out(out))
        assert out.tolist() == [0, step, 2 * step, 3 * step] * 3


def test_a_sweep_keeps_the_points_that_fail():
    x = ramp(65536)
    points = belay.sweep(SOURCE, {"TILE": [64, 4096, 65536]}, lambda each: each.scale[1].profile(x, x.copy(), x.size))
    assert points.best.defines == {"TILE": 4096}
    assert points[0].microseconds > 5 * points[1].microseconds
    assert points[2].microseconds is None
    assert "UB" in str(points).splitlines()[2]
