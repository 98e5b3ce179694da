import pytest

from offline_agent.linux import hardware


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        (
            "0::/a/b",
            {
                "a/b/cpu.max": "max 100000",
                "a/cpu.max": "50000 100000",
                "a/b/memory.max": "max",
                "a/memory.max": "4096",
            },
        ),
        (
            "2:cpu,cpuacct:/a\n1:memory:/a",
            {
                "cpu,cpuacct/a/cpu.cfs_quota_us": "50000",
                "cpu,cpuacct/a/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "4096",
            },
        ),
    ],
)
def test_the_tightest_limit_of_any_cgroup_above_counts(tmp_path, monkeypatch, membership, limits):
    for name, text in {**limits, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(hardware, "_CGROUPS", tmp_path)
    monkeypatch.setattr(hardware, "_MEMBERSHIP", tmp_path / "membership")
    assert (hardware.cpu_limit(), hardware.memory_limit()) == (1, 4096)


@pytest.mark.parametrize(
    ("intel", "capacities", "fast"),
    [("0-3\n", [], 2), ("", [1024, 1024, 1024, 1024, 400, 400], 2), ("", [1024] * 6, None), ("", [], None)],
)
def test_efficiency_cores_and_hyperthreads_are_not_counted_as_fast(tmp_path, monkeypatch, intel, capacities, fast):
    for number in range(6):
        (topology := tmp_path / f"cpu{number}" / "topology").mkdir(parents=True)
        (topology / "thread_siblings_list").write_text(str(number // 2 if number < 4 else number))
        if capacities:
            (topology.parent / "cpu_capacity").write_text(str(capacities[number]))
    (tmp_path / "cpus").write_text(intel)
    monkeypatch.setattr(hardware, "_PROCESSORS", tmp_path)
    monkeypatch.setattr(hardware, "_INTEL_FAST", tmp_path / "cpus")
    monkeypatch.setattr("sys.platform", "linux")
    assert hardware.fast_cores() == fast
