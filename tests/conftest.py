import signal

import pytest

import gaussib as gb


@pytest.fixture(params=gb.build_info()["instruction_sets"])
def instruction_set(request):
    """Runs a test on every build of the kernels that this CPU supports."""
    usual = gb.build_info()["instruction_set"]
    gb._core.use_instruction_set(request.param)
    yield request.param
    gb._core.use_instruction_set(usual)


@pytest.fixture
def ctrl_c():
    """SIGINT raises KeyboardInterrupt, also in a background job, which starts with it ignored."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)
