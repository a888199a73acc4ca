"""Fails the test that has launched a fault or an error, and gives tests the marker `belay`."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import Any

import pytest

from . import runtime

_OPTIONS = {"socs", "max_microseconds"}


def _option(item: Any, name: str) -> Any:
    for marker in item.iter_markers("belay"):
        if marker.args or not set(marker.kwargs) <= _OPTIONS:
            raise pytest.UsageError(f"{item.nodeid}: the marker belay takes only socs= and max_microseconds=")
        if name in marker.kwargs:
            return marker.kwargs[name]
    return None


def pytest_configure(config: Any) -> None:
    config.addinivalue_line(
        "markers",
        "belay(socs=[...], max_microseconds=N): run on each of these SoCs; bound the predicted time of all launches",
    )


@pytest.fixture
def belay_soc(request: Any) -> Iterator[str]:
    """The SoC that the test runs on."""
    runtime.require_soc(getattr(request, "param", None))
    yield runtime.find_soc(None)[0]
    runtime.require_soc(None)


def pytest_generate_tests(metafunc: Any) -> None:
    socs = _option(metafunc.definition, "socs")
    if socs is None:
        return
    # First, so that the test's other fixtures see the SoC.
    metafunc.fixturenames[:] = dict.fromkeys(["belay_soc", *metafunc.fixturenames])
    metafunc.parametrize("belay_soc", [socs] if isinstance(socs, str) else socs, indirect=True)


_PREDICTED = pytest.StashKey[float]()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: Any) -> Iterator[None]:
    if _option(item, "max_microseconds") is None:
        yield
        return
    before = runtime.time_launches(True)
    yield
    item.stash[_PREDICTED] = runtime.time_launches(False) - before


def _complaints(item: Any, call: Any) -> str:
    text = "".join(finding["text"] for finding in runtime.take_findings()) if runtime.is_loaded() else ""
    if text or call.when != "call" or call.excinfo is not None or _PREDICTED not in item.stash:
        return text
    predicted, most = item.stash[_PREDICTED], _option(item, "max_microseconds")
    if predicted == 0:
        return "belay: the test has max_microseconds, but no launch was timed"
    return (
        "" if predicted <= most else f"belay: the launches are predicted to take {predicted:.4g} us, not {most} or less"
    )


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    text = _complaints(item, call).rstrip()
    is_cause = bool(text) and (call.excinfo is None or call.excinfo.errisinstance(pytest.skip.Exception))
    if is_cause:
        try:
            pytest.fail(text, pytrace=False)
        except pytest.fail.Exception:
            call.excinfo = pytest.ExceptionInfo.from_current()
    report = (yield).get_result()
    if text and report.failed and text not in report.longreprtext:
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("Belay", text)
        else:
            report.longrepr = f"{report.longreprtext}\n{text}"
