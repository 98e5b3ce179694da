import hashlib
import io
import json
import shutil
import tarfile

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from offline_agent.bundle import checks, manifest
from offline_agent.bundle.target import Target
from offline_agent.bundle.writer import Writer
from offline_agent.cli.bundle import app
from offline_agent.errors import UserError
from offline_agent.sandbox.image import image_tag
from tests.bundle import tiny
from tests.catalog.fakes import write_gguf


def packed(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def saved_image(path, architecture, tag=None):
    status = b"Package: jq\nVersion: 1:1.6\nArchitecture: any\nDescription: JSON\n more\n\n"
    layer = packed({"./var/lib/dpkg/status": status, "./usr/share/doc/jq/copyright": b"The terms of jq."})
    index = json.dumps([{"Config": "blobs/2", "RepoTags": [tag or image_tag()]}]).encode()
    config = json.dumps({"architecture": architecture}).encode()
    path.write_bytes(packed({"blobs/1": layer, "blobs/2": config, "manifest.json": index}))
    return path


def wheels(bundle):
    return {path.name.removesuffix("-py3-none-any.whl") for path in bundle.glob("wheels/*")}


def test_reviewers_get_a_valid_bill_of_materials_and_the_licences(make, tmp_path):
    image = saved_image(tmp_path / "image.tar", Target.here().docker_architecture)
    bundle = make(sandbox="both", image_file=image, extras=["mcp"])
    text = (bundle / "sbom.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    for folder in ("wheels", "models", "sandbox"):
        for path in filter(lambda path: path.is_file(), (bundle / folder).rglob("*")):
            assert hashlib.sha256(path.read_bytes()).hexdigest() in text
    assert "pkg:deb/debian/jq@1%3A1.6?arch=any" in text
    needs = {each["ref"]: each["dependsOn"] for each in json.loads(text)["dependencies"]}
    assert needs["pkg:pypi/sentence-transformers@1.0"] == ["pkg:pypi/torch@2.0%2Bcpu"]
    assert "The terms of tool." in (bundle / "licences/tool-1.0.txt").read_text()
    assert "The terms of jq." in next(bundle.glob("licences/offline-agent-sandbox-*")).read_text()
    index = (bundle / "licences/INDEX.txt").read_text()
    assert "Some terms (tool-1.0.txt)" in index
    assert "Apache-2.0 (Apache-2.0.txt)" in index
    assert (bundle / "licences/Apache-2.0.txt").read_text() == "Apache License"


def test_an_interrupted_create_resumes_and_keeps_what_it_wrote(make, monkeypatch, tmp_path):
    add, bundle = Writer.add, tmp_path / "the bundle"

    def stopping(writer, name, source):
        if name.endswith(".gguf"):
            add(writer, name, source)
            (bundle / name).write_bytes(b"half")
            raise KeyboardInterrupt
        return add(writer, name, source)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Writer, "add", stopping)
        make()
    with pytest.raises(UserError, match="unfinished"):
        manifest.read(bundle)
    written = {path: path.stat().st_mtime_ns for path in bundle.glob("wheels/*")}
    make()
    assert not list(checks.file_faults(bundle, manifest.read(bundle)))
    assert written == {path: path.stat().st_mtime_ns for path in bundle.glob("wheels/*")}


def test_making_it_again_drops_our_old_files_and_none_of_the_users(make):
    bundle = make(extras=["mcp"])
    assert {"extra_one-1.0", "torch-2.0+cpu"} <= wheels(bundle)
    (bundle / "wheels/notes.txt").write_text("mine")
    make(slim=True)
    assert not {"extra_one-1.0", "torch-2.0+cpu", "sentence_transformers-1.0"} & wheels(bundle)
    assert (bundle / "wheels/notes.txt").exists()


def test_a_model_in_several_files_is_carried_whole(make, tmp_path):
    write_gguf(tmp_path / "two.gguf", split=1)
    made = manifest.read(make(models=[str(tmp_path / "two-00002-of-00002.gguf")]))
    assert made.models == {"two": "models/added/two/two-00001-of-00002.gguf"}
    assert len(made.under("models/added/")) == 2


def test_bad_orders_are_refused_before_the_folder_is_made(make, tmp_path):
    here = Target.here().docker_architecture
    (tmp_path / "llama_cpp_python-0.3.38-py2-none-any.whl").write_text("cut off")
    for changes, said in [
        ({"engine_wheel": tmp_path / "llama_cpp_python-0.3.38-py2-none-any.whl"}, "not a whole wheel"),
        ({"engine_wheel": tiny.wheel(tmp_path, "llama-cpp-python", "0.2.0")}, "not the engine"),
        ({"engine_wheel": tiny.engine(tmp_path, tag="py3-none-win_amd64")}, "is not for linux"),
        ({"sandbox": "docker", "image_file": saved_image(tmp_path / "a.tar", "s390x")}, "an image for s390x"),
        ({"sandbox": "docker", "image_file": saved_image(tmp_path / "b.tar", here, "other:1")}, "does not hold"),
        ({"target": Target("macos", "arm64", "3.12")}, "only on Linux"),
        ({"extras": ["dev"]}, "no extra named 'dev'"),
        ({"models": ["smolm3"]}, "did you mean"),
        ({"split": 1000}, "16 MiB or more"),
    ]:
        with pytest.raises(UserError, match=said):
            make(**changes)
    assert not (tmp_path / "the bundle").exists()
    with pytest.raises(UserError, match="neither empty nor a bundle"):
        make("connected")


def test_verify_names_the_altered_file(make):
    bundle = make()
    whole = CliRunner().invoke(app, ["verify", str(bundle)])
    assert whole.exit_code == 0
    assert manifest.sha256(bundle / "manifest.json") in whole.stdout
    shutil.copy(bundle / "licences/INDEX.txt", bundle / "install.py")
    altered = CliRunner().invoke(app, ["verify", str(bundle)])
    assert isinstance(altered.exception, UserError)
    assert altered.stderr.startswith("install.py has ")


def test_a_manifest_that_is_newer_or_damaged_or_points_outside_is_refused(make):
    bundle = make()
    text = (bundle / "manifest.json").read_text()
    for changed, said in [
        (text.replace('"version": 1', '"version": 2'), "newer offline-agent"),
        (text.replace('"path": "install.py"', '"path": "models/../../x"'), "damaged"),
        (text.replace('"path": "wheels/pip', '"path": "other/pip'), "damaged"),
        (text[:100], "damaged"),
        ("[]", "damaged"),
    ]:
        (bundle / "manifest.json").write_text(changed)
        with pytest.raises(UserError, match=said):
            manifest.read(bundle)
    (bundle / "manifest.json").write_text(text.replace("\n", "\r\n"), encoding="utf-8-sig")
    assert manifest.read(bundle).release == "1.0"


@settings(max_examples=25)
@given(data=st.binary(max_size=40), split=st.integers(1, 20))
def test_parts_join_to_the_file(tmp_path_factory, data, split):
    folder = tmp_path_factory.mktemp("parts")
    (folder / "source").write_bytes(data)
    writer = Writer(folder / "bundle", split)
    writer.start(len(data))
    item = writer.add("file", folder / "source")
    assert all(part.size <= split and part.is_at(folder / "bundle" / part.path) for part in item.stored)
    assert b"".join(item.chunks(folder / "bundle")) == data
    assert item.is_at(folder / "source")
