import json
import os
import shutil

import pytest

from offline_agent.bundle import checks
from offline_agent.bundle.manifest import read
from offline_agent.units import MIB
from tests.bundle import tiny
from tests.catalog.fakes import write_gguf


def edit_manifest(bundle, section, **changes):
    keys = json.loads((bundle / "manifest.json").read_text())
    keys[section].update(changes)
    (bundle / "manifest.json").write_text(json.dumps(keys))


@pytest.mark.usefixtures("any_sandbox")
def test_a_split_bundle_installs_and_a_newer_one_keeps_runs_and_models(make, install, closed, user, tmp_path):
    model = write_gguf(tmp_path / "mine.gguf", rows=40_000)
    bundle = make(models=[str(model)], split=16 * MIB)
    assert max(path.stat().st_size for path in bundle.rglob("*")) == 16 * MIB
    (bundle / "json.py").write_text("raise SystemExit('a stray file was run')")
    tiny.wheel(bundle / "wheels", "tool", tag="cp311-none-any", files={"stray.py": ""})
    shared = tmp_path / "shared"
    first = install(bundle, "--models", shared)
    assert first.returncode == 0, first.stderr
    assert "The bubblewrap sandbox is ready" in first.stderr and "mine is not prepared." in first.stderr
    assert [path.name for path in shared.glob("sandbox/*/lib/*/site-packages/*.py")] == ["tool.py"]

    shutil.rmtree(bundle)
    command, installed = user / ".local/bin/offline-agent", shared / "added/mine/mine.gguf"
    assert closed(command).stdout == f"1.0 {installed}\n"
    assert installed.read_bytes() == model.read_bytes()

    kept = user / ".local/share/offline-agent/home/memory.sqlite"
    kept.parent.mkdir(exist_ok=True)
    kept.write_text("facts")
    written = {path: path.lstat().st_mtime_ns for path in shared.rglob("*")}
    earlier = command.resolve()
    newer = install(make("newer", "2.0", models=[str(model)]))
    assert newer.returncode == 0, newer.stderr
    assert closed(command).stdout == f"2.0 {installed}\n"
    assert kept.read_text() == "facts"
    assert not earlier.exists()
    assert {path: path.lstat().st_mtime_ns for path in shared.rglob("*")} == written

    broken = install(make("broken", "3.0", engine_wheel=tiny.engine(tmp_path, "raise OSError('no libcudart.so')")))
    assert broken.returncode == 2
    assert "no libcudart.so" in broken.stderr
    assert closed(command).stdout == f"2.0 {installed}\n"


def test_every_fault_is_named_before_anything_is_installed(make, install, user):
    bundle = make()
    (bundle / "wheels/tool-1.0-py3-none-any.whl").unlink()
    (bundle / "models/embedders/maker--small/config.json").write_text("[]")
    os.truncate(bundle / "models/added/mine/Mine.gguf", 10)
    needs = {"system_version": "2.999", "libstdcxx": "3.4.999", "processor_features": ["warp"], "program_size": 1 << 60}
    edit_manifest(bundle, "needs", **needs)
    refused = install(bundle)
    assert refused.returncode == 2
    for fault in (
        "tool-1.0-py3-none-any.whl is missing",
        "config.json does not match",
        "Mine.gguf has 10 bytes",
        "needs glibc 2.999",
        "GLIBCXX_3.4.999",
        "lacks warp",
        "free some space",
    ):
        assert fault in refused.stderr
    assert not list(user.iterdir())


@pytest.mark.parametrize(
    ("target", "said"), [({"python": "3.99"}, "is for Python 3.99"), ({"system": "macos"}, "is for macos-")]
)
def test_a_bundle_for_another_machine_is_refused(make, install, user, target, said):
    bundle = make()
    edit_manifest(bundle, "target", **target)
    refused = install(bundle)
    assert refused.returncode == 2
    assert said in refused.stderr
    assert not list(user.iterdir())


def test_the_installers_own_wheel_is_checked_before_it_is_run(make, install):
    bundle = make()
    with next(bundle.glob("wheels/offline_agent-*")).open("ab") as wheel:
        wheel.write(b"\0")
    assert install(bundle).stderr.endswith(".whl does not match its SHA-256 sum: copy it again.\n")


def test_verifying_writes_nothing_and_another_installation_is_left_alone(make, install, user):
    bundle = make()
    assert install(bundle, "--verify").returncode == 0
    assert not list(user.iterdir())
    assert not list(checks.machine_faults(read(bundle)))
    (user / "bin").mkdir()
    (user / "bin/offline-agent").write_text("mine")
    assert "was installed in another way" in install(bundle, "--prefix", user).stderr
    assert (user / "bin/offline-agent").read_text() == "mine"


def test_folders_on_one_disk_are_added_up(tmp_path):
    most = shutil.disk_usage(tmp_path).free * 2 // 3
    assert not list(checks.disk_faults([(tmp_path / "a", most, "--prefix")]))
    assert len(list(checks.disk_faults([(tmp_path / "a", most, "--prefix"), (tmp_path / "b", most, "--models")]))) == 1
