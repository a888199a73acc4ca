"""The oracle is PyTorch on the CPU."""

import copy
import io
import threading
from pathlib import Path

import belay
import pytest
import torch
import torch_npu
from belay import runtime

kernels = belay.load(Path(__file__).parent.parent / "kernels/fixtures/kernels.asc")


def close(got, expected, **tolerances):
    assert got.device.type == "npu"
    torch.testing.assert_close(got.cpu(), expected, **tolerances)


@pytest.mark.parametrize(
    "operator",
    [
        lambda x: x.t()[1:, ::2].exp() + 1,
        lambda x: torch.cat([x, x.flip(0)]).sort(0).indices,
        lambda x: x[x > 0],
        lambda x: x[torch.tensor([4, 0])].half(),
        lambda x: torch.cumsum(x, 1, out=x.new_empty(0)),
        lambda x: x.clone().resize_(9, 7)[:5],
        lambda x: x.clone().unsqueeze_(0).index_fill_(2, torch.tensor([3], device=x.device), 9),
        lambda x: torch.fft.fft(x).conj().clone(),
        lambda x: torch.linalg.solve(x @ x.t(), x),
        lambda x: copy.deepcopy(x),
    ],
)
def test_stock_operators(operator):
    x = torch.randn(5, 7, generator=torch.Generator().manual_seed(1))
    close(operator(x.npu()), operator(x))


def test_types_that_only_the_npu_takes():
    mask = torch.tensor([2, 0, 1], dtype=torch.uint8, device="npu")
    assert torch.arange(5, 8, device="npu").masked_select(mask).tolist() == [5, 7]
    assert torch.empty(99, dtype=torch.int16, device="npu").normal_(40.5, 0.01).tolist() == [40] * 99


def test_a_model_trains():
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.first = torch.nn.Sequential(torch.nn.Conv1d(3, 5, 2), torch.nn.BatchNorm1d(5), torch.nn.LayerNorm(6))
            self.lstm, self.gru = torch.nn.LSTM(6, 4), torch.nn.GRU(4, 3)

        def forward(self, x):
            return self.gru(self.lstm(self.first(x))[0])[0].square().sum()

    torch.manual_seed(2)
    x, on_cpu = torch.randn(4, 3, 7), Model()
    on_npu = copy.deepcopy(on_cpu).npu()
    for model, given in ((on_cpu, x), (on_npu, x.npu())):
        model(given).backward()
        torch.optim.SGD(model.parameters(), lr=0.1).step()
    saved = io.BytesIO()
    torch.save(on_npu.state_dict(), saved)
    for name, value in torch.load(io.BytesIO(saved.getvalue())).items():
        close(value, on_cpu.state_dict()[name])


def test_devices_threads_and_random_numbers():
    torch.manual_seed(5)
    first, on_cpu = torch.rand(3, device="npu:1"), torch.rand(3)
    torch.manual_seed(5)
    assert torch.equal(torch.rand(3), on_cpu)
    results = []
    thread = threading.Thread(target=lambda: results.append(torch.rand(3, device="npu:1").to("npu:2")))
    thread.start()
    thread.join()
    assert (results[0].device.index, results[0].tolist(), torch.npu.current_device()) == (2, first.tolist(), 0)
    with pytest.raises(RuntimeError, match="same device"):
        first @ on_cpu.expand(3, 3)
    with pytest.raises(NotImplementedError, match="npu_fusion_attention"):
        torch_npu.npu_fusion_attention()


def test_streams_are_ordered_only_by_what_the_program_asks():
    side, x = torch.npu.Stream(), torch.ones(100, device="npu")
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        start.record()
        assert torch.npu.current_stream() == side != torch.npu.default_stream()
        y = x * 3
        end.record()
    torch.npu.current_stream().wait_event(end)
    assert y.sum().item() == 300
    assert start.elapsed_time(end) > 0
    assert y.to("cpu", non_blocking=True).is_pinned()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_nz_weights(dtype):
    random = torch.Generator().manual_seed(3)
    x, weight = (torch.randint(-4, 5, shape, generator=random).to(dtype) for shape in ((2, 3, 21), (21, 37)))
    packed = torch_npu.npu_format_cast(weight.npu(), 29)
    assert (torch_npu.get_npu_format(packed), packed.untyped_storage().nbytes()) == (29, 32 * 48 * 2)
    close(packed, weight, rtol=0, atol=0)
    close(torch.matmul(x.npu(), packed), x @ weight)
    close(torch.nn.functional.linear(x.npu(), torch_npu.npu_format_cast(weight.t().npu(), 29)), x @ weight)
    if dtype == torch.float16:
        # A kernel sees the stored order: the second column of fractals starts after 32 rows of 16.
        stored = torch.empty(32 * 48, dtype=dtype)
        kernels.scale.instance("half", 1)[1](packed, belay.out(stored), stored.numel())
        assert torch.equal(stored[32 * 16 :][:32].view(2, 16), weight[:2, 16:32])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_products_sum_in_runs_of_16(dtype):
    random = torch.Generator().manual_seed(4)
    x, y = (torch.randn(shape, generator=random).to(dtype) for shape in ((2, 250, 300), (2, 19, 300)))
    # These products are exact in float, so only the order of the sums matters.
    products = x.float().unsqueeze(2) * y.float().unsqueeze(1)
    expected = sum(sum(run.unbind(-1)) for run in products.split(16, -1)).to(dtype)
    close(x.npu() @ y.npu().mT, expected, rtol=0, atol=0)
    close(x[1].npu() @ y[1].npu().t(), expected[1], rtol=0, atol=0)


def test_empty_like_keeps_the_format():
    packed = torch_npu.npu_format_cast(torch.ones(3, 5, dtype=torch.float16).npu(), 29)
    assert torch_npu.get_npu_format(torch.empty_like(packed)) == 29
    assert torch.empty_like(torch.ones(3, 5).npu().t()).is_contiguous() == (torch.__version__ < (2, 11))


def test_kernels_take_tensors_of_either_side():
    x = torch.arange(128.0)
    on_npu, on_cpu = torch.zeros(128, device="npu"), torch.empty(128)
    kernels.scale[1](x, belay.out(on_npu), 128)
    kernels.scale[1](on_npu + 1, belay.out(on_cpu), 128)
    assert torch.equal(on_cpu, 4 * x + 2)
    with pytest.raises(belay.KernelError, match="leaves 256 of the 512 bytes of y"):
        kernels.scale[1](x, belay.out(on_npu), 64)
    with pytest.raises(belay.KernelError, match="the tensor y of 256 bytes"):
        kernels.scale[1](x, torch.zeros(64, device="npu"), 128)
    assert runtime.take_findings() == []
