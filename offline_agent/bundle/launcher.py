"""Verifies this bundle and installs offline-agent from it. Needs only Python: no network, compiler, pip or root.

    python3 install.py [--verify] [--prefix DIR] [--models DIR]

The installer itself is offline_agent/bundle/install.py, in our wheel. This file only starts it, in words that
any Python 3 can read, so that the wrong Python gets a sentence rather than a syntax error.
"""

import sys

# Python looks beside a script first, and would import a stray file there that no sum covers.
if __name__ == "__main__" and not getattr(sys.flags, "safe_path", sys.flags.isolated):
    del sys.path[0]

import hashlib
import json
import os
import shutil


def _wheels(bundle: str) -> "list[str]":
    """The wheels that the installer runs from, checked before any of their code is."""
    try:
        with open(os.path.join(bundle, "manifest.json"), encoding="utf-8-sig") as text:
            manifest = json.load(text)
        python = manifest["target"]["python"]
        sums = {item["path"]: item["sha256"] for item in manifest["files"]}
        names = [name for name in sums if name.startswith(("wheels/offline_agent-", "wheels/platformdirs-"))]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise ValueError("manifest.json is missing or damaged: copy it again, or finish `bundle create`.") from None
    running = "{}.{}".format(*sys.version_info)
    if running != python:
        right = shutil.which("python" + python)
        fix = "run this with " + right if right else "install that, or make a bundle for a Python that you have"
        raise ValueError("This bundle is for Python " + python + ", and this is " + running + ": " + fix + ".")
    for name in names:
        try:
            with open(os.path.join(bundle, name), "rb") as wheel:
                if hashlib.sha256(wheel.read()).hexdigest() != sums[name]:
                    raise ValueError(name + " does not match its SHA-256 sum: copy it again.")
        except OSError:
            raise ValueError(name + " is missing or unreadable: copy it again.") from None
    return [os.path.join(bundle, name) for name in names]


if __name__ == "__main__":
    folder = os.path.dirname(os.path.abspath(__file__))
    try:
        sys.path[:0] = _wheels(folder)
    except ValueError as fault:
        print(fault, file=sys.stderr)
        sys.exit(2)
    from offline_agent.bundle.install import main

    sys.exit(main(folder))
