"""The `sandbox_kind` fixture. To use it, import it in a conftest."""

import os
from functools import cache

import pytest

from offline_agent.errors import UserError
from offline_agent.sandbox import prove


@cache
def _fault(kind):
    try:
        prove(kind)
    except UserError as error:
        return str(error)
    return None


def require(kind):
    """Skips the test when that sandbox does not work. In CI, where both must, it fails."""
    if fault := _fault(kind):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(fault)
    return kind


@pytest.fixture(scope="session", params=["bubblewrap", "docker"])
def sandbox_kind(request):
    return require(request.param)
