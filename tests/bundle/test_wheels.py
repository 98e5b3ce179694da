import importlib.metadata
import sys
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from offline_agent.bundle import engine_wheel, program
from offline_agent.bundle.contents import of_wheel
from offline_agent.bundle.target import Target, version_numbers
from offline_agent.bundle.wheels import Wheel, Wheelhouse
from offline_agent.errors import UserError
from offline_agent.linux import system
from tests.bundle import tiny


def test_wheels_are_chosen_for_the_target_and_fetched_once(index):
    needs = ["mac; sys_platform == 'darwin'", "cuda; sys_platform == 'linux'", "old; python_version < '3.13'"]
    tiny.wheel(index, "top", requires=needs)
    for version in ("1.0", "2.0"):
        for tag in ("cp313-cp313-macosx_14_0_arm64", "cp311-cp311-manylinux2014_x86_64"):
            tiny.wheel(index, "mac", version, tag=tag)
    house = Wheelhouse(Target.parse("macOS-aarch64", "3.13.2"), ["Mac==1.0"], print)
    chosen = house.resolve([Requirement("top")])
    assert [wheel.path.name for wheel in chosen] == [
        "mac-1.0-cp313-cp313-macosx_14_0_arm64.whl",
        "top-1.0-py3-none-any.whl",
    ]
    assert chosen[0].system_version() == "14.0"
    for path in index.iterdir():
        path.unlink()
    assert house.resolve([Requirement("top")]) == chosen
    with pytest.raises(UserError, match=r"something needs mac>=2"):
        house.resolve([Requirement("mac>=2")])


def test_the_wheel_for_the_older_glibc_is_preferred(index):
    for minor in (28, 34):
        tiny.wheel(index, "both", tag=f"cp312-cp312-manylinux_2_{minor}_aarch64")
    (wheel,) = Wheelhouse(Target.parse("linux-arm64", "3.12"), [], print).fetch([Requirement("both")])
    assert wheel.system_version() == "2.28"


@pytest.mark.parametrize(
    ("platform", "python"), [("windows-x86_64", "3.12"), ("linux", "3.12"), (None, "3.9"), (None, "x")]
)
def test_a_target_that_cannot_be_served_is_refused(platform, python):
    with pytest.raises(UserError, match="There is no bundle for"):
        Target.parse(platform, python)


def test_every_dependency_has_a_tested_version():
    pinned = {canonicalize_name(Requirement(line).name) for line in program.tested_versions()}
    wanted, seen = ["offline-agent"], set()
    while wanted:
        for each in map(Requirement, importlib.metadata.requires(wanted.pop()) or ()):
            name = canonicalize_name(each.name)
            applies = not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in ("mcp", "cluster"))
            # The usual build of torch needs more than the CPU build that a bundle takes.
            if applies and name not in seen and not name.startswith(("nvidia", "cuda", "triton")):
                seen.add(name)
                wanted.append(name)
    assert "torch" in seen
    assert seen - pinned == set()


def test_cpu_torch_comes_from_the_given_index_and_is_never_the_cuda_build(index, tmp_path, monkeypatch):
    tiny.wheel(index, "torch", "2.0")
    built = tiny.wheel(tmp_path / "cpu" / "torch", "torch", "2.0+cpu")
    (built.parent / "index.html").write_text(f'<a href="{built.name}">torch</a>')
    ours = Wheel(tiny.wheel(tmp_path, "offline-agent", requires=["torch"]))
    house = Wheelhouse(Target.parse("linux-x86_64", None), ["torch==2.0"], print)
    tiny.wheel(house.folder, "pip")
    with pytest.raises(UserError, match="--torch-index"):
        program.gather(ours, house, program.Choice((), False, None, None), print)
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_INDEX_URL", index.as_uri())
    gathered = program.gather(ours, house, program.Choice((), False, None, (tmp_path / "cpu").as_uri()), print)
    assert gathered[-1].path.name == built.name


def test_the_engine_is_not_compiled_for_another_platform():
    other = "macos-arm64" if sys.platform == "linux" else "linux-x86_64"
    with pytest.raises(UserError, match="--engine-wheel"):
        engine_wheel.portable("0.3.38", Target.parse(other, None), print)


@pytest.mark.skipif(sys.platform != "linux", reason="These are read from Linux's libraries.")
def test_the_needs_of_a_real_engine_are_read_from_it(tmp_path):
    path = tmp_path / "llama_cpp_python-0.3.38-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for file in importlib.metadata.files(engine_wheel.NAME):
            if str(file).startswith(("llama_cpp/lib/libggml-cpu", "llama_cpp/lib/libggml-base")):
                archive.write(file.locate(), str(file))
    said = []
    features = engine_wheel.processor_features(path, Target.here(), said.append)
    assert not said
    assert set(features) <= system.processor_features()
    assert ("avx2" in features) == ("avx2" in system.processor_features())
    versions = engine_wheel.library_versions(path)
    assert [2, 14] <= version_numbers(versions["GLIBC"]) <= version_numbers(system.glibc_version())
    assert system.has_libstdcxx(versions["GLIBCXX"])
    assert Wheel(path).suits(Target.here())


def test_the_licences_of_what_a_wheel_brings_along_are_named_too(tmp_path):
    files = {"heic/ThirdPartyNotices.txt": "Theirs", "heic/fonts/LICENSE_FONT": "A font's", "heic/licenses.py": "pass"}
    metadata = "License: BSD-3-Clause\nClassifier: License :: OSI Approved :: LGPLv3\n"
    component = of_wheel(Wheel(tiny.wheel(tmp_path, "heic", files=files, metadata=metadata)), [])
    assert component.licence == "BSD-3-Clause / LGPLv3"
    assert sorted(component.notices.values()) == [b"A font's", b"The terms of heic.", b"Theirs"]
