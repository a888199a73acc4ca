"""The oracle is the same work on the CPU."""

import pytest
import torch
import torch_npu  # noqa: F401
import torchair
from belay import runtime


def work(x, total):
    total += 1
    values, indices = (x.t() @ x * 2).sort(1)
    return torch.cat([values, indices]).unsqueeze_(0)[..., 1:] + total


def test_a_replay_reads_the_memory_of_its_time():
    x, total = torch.zeros(3, 5, device="npu"), torch.zeros(1, device="npu")
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        assert torch.npu.is_current_stream_capturing()
        result = work(x, total)
    assert (total.item(), torch.npu.is_current_stream_capturing()) == (0, False)
    torch.npu.empty_cache()
    total_on_cpu = torch.zeros(1)
    for seed in range(3):
        given = torch.randn(3, 5, generator=torch.Generator().manual_seed(seed))
        x.copy_(given)
        graph.replay()
        torch.testing.assert_close(result.cpu(), work(given, total_on_cpu))


def test_a_pool_outlasts_its_first_graph():
    x, first, second = torch.arange(3.0).npu(), torch.npu.NPUGraph(), torch.npu.NPUGraph()
    pinned = torch.zeros(3).pin_memory()
    with torch.npu.graph(first):
        y = x + 1
    with torch.npu.graph(second, pool=first.pool()):
        z = y * pinned.to("npu", non_blocking=True)
    pinned += 2
    first.replay()
    del first, y
    torch.npu.empty_cache()
    second.replay()
    assert z.tolist() == [2, 4, 6]


@pytest.mark.parametrize("wait", [torch.Tensor.item, torch.Tensor.cpu, torch.nonzero])
def test_the_host_cannot_wait_in_a_capture(wait):
    x = torch.ones(1, device="npu")
    with pytest.raises(RuntimeError, match="107027"), torch.npu.graph(torch.npu.NPUGraph()):
        wait(x)
    runtime.take_findings()


def test_torchair_is_configured_and_refuses_to_compile():
    config = torchair.CompilerConfig()
    config.debug.graph_dump.type = "py"
    with pytest.raises(NotImplementedError, match="no torchair compiler"):
        torchair.get_npu_backend(compiler_config=config)(None, [])
