"""What a command cannot see or change. Each test looks only at things that it put there itself."""

import os
import socket

import pytest

from tests.sandbox.commands import python, shell


def test_loopback_is_the_only_interface_that_is_up(sandbox):
    # Some kernels put unconfigured tunnel devices in every namespace.
    code = """
import fcntl, socket, struct
with socket.socket() as probe:
    for _, name in socket.if_nameindex():
        if fcntl.ioctl(probe, 0x8913, struct.pack("40s", name.encode()))[16] & 1: print(name)
"""
    assert python(sandbox, code).stdout == "lo\n"


def test_localhost_is_the_sandboxs_own(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        code = f"""
import errno, socket
address = ("localhost", {ours.getsockname()[1]})
print(errno.errorcode[socket.socket().connect_ex(address)])
with socket.create_server(address): print(socket.socket().connect_ex(address))
"""
        assert python(sandbox, code).stdout == "ECONNREFUSED\n0\n"


def test_the_hosts_files_and_variables_cannot_be_seen(opened, workdir, home, monkeypatch):
    monkeypatch.setenv("HOST_MARKER", "marker-7d1")
    markers = [workdir.parent / "marker", home / "marker"]
    for marker in markers:
        marker.write_text("marker-7d1")
    (workdir / "link").symlink_to(markers[0])
    outcome = shell(opened(), f"env; cat link ../marker {markers[0]} {markers[1]}")
    assert "HOME=/tmp" in outcome.stdout
    assert "marker-7d1" not in outcome.stdout
    assert outcome.stderr.count("No such file") == 4


def test_the_hosts_processes_cannot_be_seen(sandbox):
    inside = shell(sandbox, "readlink /proc/self/ns/pid").stdout.strip()
    assert inside.startswith("pid:")
    assert inside != os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]


@pytest.mark.parametrize("folder", ["/", "/usr/bin", "/etc", "/opt/venv/bin", "/opt/python/lib", "/opt/agent"])
def test_the_system_is_read_only(sandbox, folder):
    outcome = python(sandbox, f"import os; print(os.statvfs({folder!r}).f_flag & os.ST_RDONLY)")
    assert outcome.stdout == "1\n"


def test_a_command_has_no_privileges_and_no_terminal(sandbox):
    status = dict(line.split(":\t", 1) for line in shell(sandbox, "cat /proc/self/status").stdout.splitlines())
    assert int(status["CapEff"], 16) == int(status["CapPrm"], 16) == 0
    assert status["NoNewPrivs"] == "1"
    assert shell(sandbox, "cut -d ' ' -f 7 /proc/self/stat").stdout == "0\n"
