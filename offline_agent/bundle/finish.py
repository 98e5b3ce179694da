"""The end of an install, run by the program just installed: making the models and the sandboxes ready."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import cast

from offline_agent import catalog, sandbox
from offline_agent.agent.preparing import prepare
from offline_agent.bundle.install import say
from offline_agent.bundle.manifest import IMAGE, MODELS, Manifest, read
from offline_agent.errors import UserError
from offline_agent.folders import models_dir
from offline_agent.sandbox.image import load_image
from offline_agent.sandbox.toolbox import install_toolbox


def finish(bundle: Path, command: Path) -> int:
    manifest = read(bundle)
    for name, path in manifest.models.items():
        _name_model(name, models_dir() / path.removeprefix(MODELS))
    ready = [kind for kind in manifest.sandboxes if _prove(kind, bundle, manifest)]
    if not ready:
        say("No sandbox works yet, and one is enough. When a step above is done, run this installer again.")
        return 1
    if len(ready) < len(manifest.sandboxes):
        say("One sandbox is enough. To have the other too, take the step above and run this installer again.")
    first = catalog.DEFAULT_MODEL if catalog.DEFAULT_MODEL in manifest.models else next(iter(manifest.models))
    if warning := prepare(first, say):
        say(warning)
    found = shutil.which("offline-agent")
    program = "offline-agent" if found and command.samefile(found) else shlex.quote(str(command))
    model = "" if first == catalog.DEFAULT_MODEL else f" --model {first}"
    say(f"Ready. Try: {program} doctor{model}")
    return 0


def _name_model(name: str, path: Path) -> None:
    """A pulled model came with its record. Any other needs one, which holds its path on this machine."""
    if path.parent == models_dir():
        return
    listed = {model.name: model for model in catalog.list_models()}
    if name not in listed or listed[name].path != str(path):
        try:
            catalog.add(path, name)
        except UserError as error:
            say(f"{path} has no name yet. {error}")


def _prove(kind: str, bundle: Path, manifest: Manifest) -> bool:
    try:
        if kind == "docker":
            load_image(manifest.under(IMAGE)[0].chunks(bundle), say)
        else:
            install_toolbox(say)
        sandbox.prove(cast(sandbox.Kind, kind))
    except UserError as error:
        say(f"The {kind} sandbox is not ready. {error}")
        return False
    say(f"The {kind} sandbox is ready.")
    return True


if __name__ == "__main__":
    try:
        sys.exit(finish(*map(Path, sys.argv[1:])))
    except KeyboardInterrupt:
        sys.exit(130)
