import shutil
import sys

import pytest

from offline_agent.folders import CARRIED_BWRAP, MODELS_LINK
from offline_agent.sandbox import Outcome, bwrap_program


@pytest.fixture
def carried(tmp_path, monkeypatch):
    """The program's environment, as a bundle's installer leaves it."""
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    (tmp_path / MODELS_LINK).symlink_to(tmp_path)
    (tmp_path / CARRIED_BWRAP).touch()
    return str(tmp_path / CARRIED_BWRAP)


@pytest.mark.parametrize(("version", "is_used"), [("0.6.1", False), ("0.8.0", True), ("0.11.0", True), (None, False)])
def test_the_carried_bubblewrap_stands_in_for_one_that_is_missing_or_old(
    carried, tmp_path, monkeypatch, version, is_used
):
    own = tmp_path / "bwrap"
    own.write_text(f"#!/bin/sh\necho bubblewrap {version}\n")
    own.chmod(0o755)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: version and str(own))
    assert bwrap_program.find_bwrap() == (str(own) if is_used else carried)


def test_the_apparmor_fix_for_a_closed_machine_fetches_nothing(carried, tmp_path, monkeypatch):
    (tmp_path / "sysctl").write_text("1\n")
    monkeypatch.setattr(bwrap_program, "_APPARMOR", tmp_path / "sysctl")
    refusal = Outcome(1, "", "bwrap: setting up uid map: Permission denied", 0)
    assert 'offline-agent-bwrap "/usr/bin/bwrap"' in bwrap_program.explain("/usr/bin/bwrap", refusal)
    fix = bwrap_program.explain(carried, refusal)
    assert f"install {carried} /usr/local/bin/bwrap && " in fix
    assert 'offline-agent-bwrap "/usr/local/bin/bwrap"' in fix
    assert "apt" not in fix
