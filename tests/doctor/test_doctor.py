import json
import shutil
import sys
from dataclasses import replace

import pytest

from offline_agent import doctor
from offline_agent.doctor import caps, trial
from offline_agent.errors import UserError
from offline_agent.sandbox import open_sandbox
from tests.network import watched
from tests.sandboxes import require


def examined(model):
    """Under the watch for connections, where there is strace, to spare tests/test_offline.py a second visit."""
    argv = [sys.executable, "-m", "offline_agent", "doctor", "--json", "--model", model]
    if not shutil.which("strace"):
        pytest.skip("strace is not installed.")
    done, attempts = watched(argv, capture_output=True, text=True)
    assert attempts == []
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ready"] else 2)
    return report["ready"], {finding["part"]: finding for finding in report["findings"]}


def test_a_machine_that_is_set_up_passes():
    require("docker")
    require("bubblewrap")
    ready, findings = examined("smollm2-135m")
    assert ready
    assert {part for part, finding in findings.items() if finding["status"] == "ok"} | {"gpu"} == {
        *("disk", "memory", "model", "gpu", "docker", "bubblewrap", "embedder")
    }


def test_a_bare_machine_gets_one_fix_for_each_fault(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLINE_AGENT_MODELS", str(tmp_path))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    ready, findings = examined("smollm2-135m")
    assert not ready
    assert {
        part: (findings[part]["status"], findings[part]["fix"]) for part in list(findings)[2:] if part != "gpu"
    } == {
        "model": ("failed", "run `offline-agent models pull smollm2-135m`."),
        "docker": ("failed", "start one, or set DOCKER_HOST."),
        "bubblewrap": ("failed", "run `offline-agent setup`."),
        "embedder": ("warning", "run `offline-agent setup`."),
    }


def test_a_cap_that_does_not_hold_is_a_fault(any_sandbox, monkeypatch):
    monkeypatch.setattr(caps, "_TRIALS", {"disk": caps._TRIALS["disk"]})
    monkeypatch.setattr(caps, "_TOOLS", "pass")
    monkeypatch.setattr(caps, "open_sandbox", lambda spec, folder: open_sandbox(replace(spec, disk=1 << 30), folder))
    with pytest.raises(UserError, match="disk cap did not stop"):
        caps.try_caps(any_sandbox)


def test_an_engine_for_another_processor_is_named(tmp_path, monkeypatch):
    code = "import resource as r, signal as s; r.setrlimit(r.RLIMIT_CORE, (0, 0)); s.raise_signal(s.SIGILL)"
    (tmp_path / "llama_cpp.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(UserError, match="compiled for another processor"):
        trial.gpu()


def test_another_programs_colon_does_not_start_the_fix():
    assert doctor._cause_and_fix("It fails (bwrap: no): do this: now.") == ("It fails (bwrap: no)", "do this: now.")
