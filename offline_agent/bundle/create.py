"""`bundle create`: gather everything, then write the folder. Each slow step keeps its result, so it resumes."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from offline_agent import catalog, memory
from offline_agent.bundle import contents, engine_wheel, program, reviewers, sandboxes
from offline_agent.bundle.contents import Component
from offline_agent.bundle.manifest import MODELS, Manifest, Needs
from offline_agent.bundle.target import Target, version_numbers
from offline_agent.bundle.wheels import Wheel, Wheelhouse
from offline_agent.bundle.writer import FAT32_LIMIT, Writer
from offline_agent.catalog.records import record_path
from offline_agent.errors import UserError
from offline_agent.folders import models_dir
from offline_agent.sandbox.toolbox import listed
from offline_agent.units import GIB, MIB, format_size

# The wheels that the installer runs from must stay whole.
_SMALLEST_PART = 16 * MIB


@dataclass(frozen=True)
class BundleWish:
    target: Target
    models: Sequence[str] = (catalog.DEFAULT_MODEL,)
    embedder: str | None = None
    sandbox: str = "both"
    extras: Sequence[str] = ()
    slim: bool = False
    engine_wheel: Path | None = None
    image_file: Path | None = None
    torch_index: str | None = None
    split: int | None = None


@dataclass(frozen=True)
class Console:
    say: Callable[[str], None]
    confirm: Callable[[str], bool]
    progress: catalog.Progress


def create(folder: Path, order: BundleWish, console: Console) -> Manifest:
    target, kinds = order.target, _sandbox_kinds(order)
    writer = Writer(folder, _part_size(order.split))
    engine = program.given_engine(order.engine_wheel, target) if order.engine_wheel else None
    # The sandboxes come first because they may ask a question; the rest can be left alone.
    others = [_image(order, console)] if "docker" in kinds else []
    others += sandboxes.bubblewrap(target, console.say) if "bubblewrap" in kinds else []
    models = {model.name: model for model in (_model(name, console) for name in order.models)}
    others += [*models.values(), *_embedders(order.embedder, console)]

    with tempfile.TemporaryDirectory() as temporary:
        scratch, house = Path(temporary), Wheelhouse(target, program.tested_versions(), console.say)
        ours = program.own_wheel(scratch)
        choice = program.Choice(order.extras, order.slim, engine, order.torch_index)
        wheels = program.gather(ours, house, choice, console.say)
        # The image has the same tools inside, so reviewers see them either way.
        tools = house.fetch([Requirement(line) for line in listed("requirements.txt")])
        every = list({wheel.path.name: wheel for wheel in (*wheels, *tools)}.values())
        components = [*(contents.of_wheel(wheel, _needed(wheel, wheels, target)) for wheel in every), *others]
        needs = _needs(wheels, tools, target, console.say)

        files = {name: path for component in components for name, path in component.files.items()}
        size = sum(path.stat().st_size for path in files.values())
        writer.start(size)
        console.say(f"Writing {format_size(size)} to {folder}")
        sums = {name: writer.add(name, path).sha256 for name, path in files.items()}
        texts = {f"licences/{name}": text for name, text in reviewers.licence_files(components)}
        texts["sbom.cdx.json"] = reviewers.bill_of_materials(components, sums, target).encode()
        texts["install.py"] = Path(__file__).with_name("launcher.py").read_bytes()
        for name, text in texts.items():
            (scratch / "text").write_bytes(text)
            writer.add(name, scratch / "text")
        manifest = Manifest(
            release=ours.version,
            target=target,
            needs=needs,
            program=tuple(name for name, path in files.items() if Wheel(path) in wheels),
            models={name: next(iter(model.files)) for name, model in models.items()},
            sandboxes=kinds,
            files=tuple(writer.items),
        )
    writer.finish(manifest)
    return manifest


def _sandbox_kinds(order: BundleWish) -> tuple[str, ...]:
    possible = ("docker", "bubblewrap") if order.target.system == "linux" else ("docker",)
    if order.sandbox not in ("both", *possible):
        raise UserError("bubblewrap runs only on Linux: give --sandbox docker.")
    return possible if order.sandbox == "both" else (order.sandbox,)


def _part_size(split: int | None) -> int:
    if split and split < _SMALLEST_PART:
        raise UserError(f"Parts cannot be that small: give --split {format_size(_SMALLEST_PART)} or more.")
    # Whoever asks for 4G means FAT32, whose largest file is one byte less.
    return FAT32_LIMIT if split == 4 * GIB else split or 1 << 62


def _image(order: BundleWish, console: Console) -> Component:
    try:
        return sandboxes.image(order.image_file, order.target, console.confirm, console.say)
    except UserError as error:
        if order.target.system != "linux":
            raise
        raise UserError(f"{error} Or leave Docker out, with `--sandbox bubblewrap`.") from error


def _model(name: str, console: Console) -> Component:
    """A pulled model keeps its place and its record. Any other is given a name by the installer."""
    listings = {model.name: model for model in catalog.list_models()}
    model = catalog.pull(name, console.progress) if name.lower() in listings else catalog.resolve(name)
    licence = listings[model.name].licence if name.lower() in listings else None
    if licence:
        name, paths = model.name, [path for path in (model.path, record_path(model.name)) if path.exists()]
        files = {MODELS + path.name: path for path in paths}
    else:
        name = (
            model.name if name.lower() in listings else catalog.name_from(Path(f"{model.name.replace('/', '-')}.gguf"))
        )
        files = {f"{MODELS}added/{name}/{path.name}": path for path in catalog.part_paths(model.path)}
    return Component("machine-learning-model", name, licence=licence or "", is_spdx=True, files=files)


def _embedders(embedder: str | None, console: Console) -> list[Component]:
    # The default goes too, as a new home uses it until it is told of another.
    fetched = {each.name: each for name in {None, embedder} for each in memory.fetch_models(console.progress, name)}
    components = []
    for name, each in sorted(fetched.items()):
        paths = sorted(path for path in each.path.rglob("*") if path.is_file())
        files = {MODELS + path.relative_to(models_dir()).as_posix(): path for path in paths}
        licence = each.licence.replace("NOASSERTION", "")
        components.append(Component("machine-learning-model", name, licence=licence, is_spdx=True, files=files))
    return components


def _needed(wheel: Wheel, wheels: list[Wheel], target: Target) -> list[Wheel]:
    return [other for requirement in wheel.requirements(target) for other in wheels if other.meets(requirement)]


def _needs(wheels: list[Wheel], tools: list[Wheel], target: Target, say: Callable[[str], None]) -> Needs:
    engine = next(wheel for wheel in wheels if wheel.name == engine_wheel.NAME).path
    libraries = engine_wheel.library_versions(engine)
    versions = [libraries.get("GLIBC", ""), *(wheel.system_version() for wheel in (*wheels, *tools))]
    return Needs(
        system_version=max(versions, key=version_numbers),
        libstdcxx=libraries.get("GLIBCXX"),
        processor_features=engine_wheel.processor_features(engine, target, say),
        program_size=sum(wheel.installed_size() for wheel in wheels),
        tools_size=sum(wheel.installed_size() for wheel in tools),
    )
