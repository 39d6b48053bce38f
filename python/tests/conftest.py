"""Tests with "cuda" in their names need a GPU."""

import os

import pytest
from hypothesis import HealthCheck, settings
from libraries import LIBRARIES, has_gpu

# JAX would take most of the GPU's memory from the others.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

settings.register_profile(
    "roost",
    max_examples=int(os.environ.get("TEST_SEEDS", "60")),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("roost")


def pytest_itemcollected(item):
    if "cuda" in item.nodeid:
        item.add_marker("cuda")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not has_gpu():
        pytest.skip("there is no GPU")


@pytest.fixture(params=LIBRARIES)
def lib(request):
    library = LIBRARIES[request.param]()
    with library.stream():
        yield library
