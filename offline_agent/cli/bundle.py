"""`offline-agent bundle`: create and verify."""

import errno
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from offline_agent.cli import terminal
from offline_agent.cli.models import showing_progress
from offline_agent.errors import UserError
from offline_agent.units import format_size, parse_size

if TYPE_CHECKING:
    from offline_agent.bundle.manifest import Manifest

app = typer.Typer(help="Carry everything to a machine with no network, in one folder.", no_args_is_help=True)

Folder = Annotated[Path, Argument(metavar="DIR", help="The bundle's folder.")]
Models = Annotated[list[str] | None, Option("--model", metavar="NAME_OR_PATH", help="A model to carry. Repeatable.")]
Embedder = Annotated[str | None, Option(metavar="REPO", help="An embedder to carry beside the default one.")]
Sandboxes = Annotated[Literal["both", "docker", "bubblewrap"], Option(help="The sandboxes to carry.")]
Extras = Annotated[list[str] | None, Option("--extra", metavar="NAME", help="An extra: mcp, cluster or embedders.")]
Slim = Annotated[bool, Option("--slim", help="Leave out torch, which only some other embedders need.")]
Platform = Annotated[
    str | None, Option(metavar="SYSTEM-CPU", help="The closed machine's kind, such as linux-aarch64. Default: as here.")
]
Python = Annotated[str | None, Option(metavar="VERSION", help="The closed machine's Python. Default: as here.")]
EngineWheel = Annotated[Path | None, Option(metavar="FILE", help="Your own llama-cpp-python, say for CUDA or Metal.")]
ImageFile = Annotated[Path | None, Option(metavar="FILE", help="The sandbox's image, saved on the other processor.")]
TorchIndex = Annotated[str | None, Option(metavar="URL", help="An index that has the CPU build of torch.")]
Split = Annotated[str | None, Option(metavar="SIZE", help="Split larger files into parts: 4G for FAT32.")]


@app.command()
def create(
    folder: Folder,
    models: Models = None,
    embedder: Embedder = None,
    sandbox: Sandboxes = "both",
    extras: Extras = None,
    slim: Slim = False,
    platform: Platform = None,
    python: Python = None,
    engine_wheel: EngineWheel = None,
    image_file: ImageFile = None,
    torch_index: TorchIndex = None,
    split: Split = None,
) -> None:
    """Gather the program, models and sandboxes with an installer. Run it again to resume or update."""
    from offline_agent.bundle.create import BundleWish, Console, create
    from offline_agent.bundle.target import Target

    order = BundleWish(
        target=Target.parse(platform, python),
        models=models or BundleWish.models,
        embedder=embedder,
        sandbox=sandbox,
        extras=extras or (),
        slim=slim,
        engine_wheel=engine_wheel,
        image_file=image_file,
        torch_index=torch_index,
        split=parse_size(split) if split else None,
    )
    try:
        with showing_progress(bar=False) as progress:
            manifest = create(folder, order, Console(terminal.say, terminal.confirm, progress))
    except OSError as error:
        fix = "give --split 4G" if error.errno == errno.EFBIG else "put that right and run this again to resume"
        raise UserError(f"Could not make the bundle ({error}): {fix}.") from error
    _describe(folder, manifest)
    installer = shlex.quote(f"{folder.resolve().name}/install.py")
    terminal.say(f"Carry the folder over, and there run: python{manifest.target.python} {installer}")


@app.command()
def verify(folder: Folder) -> None:
    """Check each file of a bundle against its SHA-256 sum."""
    from offline_agent.bundle import checks
    from offline_agent.bundle.manifest import read

    manifest = read(folder)
    if faults := list(checks.file_faults(folder, manifest)):
        for fault in faults:
            terminal.say(fault)
        raise UserError(f"{folder} is not whole: copy those files again, or repeat `bundle create`.")
    _describe(folder, manifest)
    # A bundle is often checked on a machine that it is not for.
    for fault in checks.machine_faults(manifest):
        terminal.say(f"It would not install here. {fault}", "yellow")


def _describe(folder: Path, manifest: "Manifest") -> None:
    from offline_agent.bundle.manifest import MANIFEST, sha256

    needs, stored = manifest.needs, manifest.stored()
    system = "macOS" if manifest.target.system == "macos" else "glibc"
    libraries = f"{system} {needs.system_version}" + (f", GLIBCXX {needs.libstdcxx}" if needs.libstdcxx else "")
    for line in (
        f"offline-agent {manifest.release}: {len(stored)} files, {format_size(sum(item.size for item in stored))}",
        f"Holds: {', '.join([*manifest.models, *manifest.sandboxes])}",
        f"Needs: {', '.join([str(manifest.target), libraries, *needs.processor_features])}",
        f"SHA-256 of {MANIFEST}: {sha256(folder / MANIFEST)}",
    ):
        terminal.out.print(terminal.plain(line))
