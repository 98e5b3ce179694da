"""Making and comparing real trees, with none of the code under test."""

import os
import stat
import subprocess
from pathlib import Path


def write(root, files):
    for name, data in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())


def shell(folder, line):
    subprocess.run(["sh", "-ec", line], cwd=folder, check=True, capture_output=True)


def step(run, line):
    shell(run.root, line)
    return run.checkpoint()


def snapshot(root, *, times=False):
    """path -> (type and mode, content), and with `times` the mtime of everything but folders."""
    found = {}
    for path in Path(root).iterdir():
        status = path.lstat()
        mode, data = status.st_mode, None
        needed = {stat.S_IFDIR: 0o500, stat.S_IFREG: 0o400}.get(stat.S_IFMT(mode), 0)
        if locked := mode & needed != needed:
            path.chmod(0o700)
        if stat.S_ISDIR(mode):
            found |= {f"{path.name}/{name}": value for name, value in snapshot(path, times=times).items()}
        elif stat.S_ISLNK(mode):
            data = os.readlink(path)
        elif stat.S_ISREG(mode):
            data = path.read_bytes()
        if locked:
            path.chmod(stat.S_IMODE(mode))
        found[path.name] = (oct(mode), data, status.st_mtime_ns if times and data is not None else None)
    return found


def identities(root):
    """path -> what a copy would not have: the inode, the owner, the number of names, and the attributes."""
    found = {}
    for path in Path(root).rglob("*"):
        status = path.lstat()
        links = None if path.is_dir() else status.st_nlink
        found[str(path.relative_to(root))] = (status.st_ino, status.st_uid, status.st_gid, links, attributes(path))
    return found


def attributes(path):
    names = os.listxattr(path, follow_symlinks=False) if hasattr(os, "listxattr") else []
    return {name: os.getxattr(path, name) for name in names}


def listed(changes):
    return {change.path: change.change for change in changes}


def paths(notices):
    return [notice.path for notice in notices]
