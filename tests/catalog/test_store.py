import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from offline_agent import catalog
from offline_agent.errors import UserError
from tests.catalog.fakes import write_gguf

pytestmark = pytest.mark.usefixtures("models")


def test_a_path_gives_the_files_own_header_and_the_default_profile(tmp_path):
    path = write_gguf(tmp_path / "Mine.gguf")
    model = catalog.resolve(str(path))
    assert (model.name, model.path, model.size) == ("Mine", path, path.stat().st_size)
    assert model.header == catalog.Header("llama", "{{ messages }}", 2048, 4, 50, 4 * 4 * 32 * 2)
    assert model.profile == catalog.Profile()


def test_a_smollm3_file_gets_the_profile_of_its_architecture(tmp_path):
    model = catalog.resolve(str(write_gguf(tmp_path / "tuned.gguf", "smollm3")))
    assert model.profile.system_suffix == " /no_think /system_override"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"attention.head_count_kv": 2}, 4 * 2 * 32 * 2),
        ({"attention.key_length": 128, "attention.value_length": 64}, 4 * 4 * 192 * 2),
        ({"attention.head_count_kv": [0, 2, 0, 1]}, 3 * 32 * 2),
        ({"full_attention_interval": 4}, 4 * 32 * 2),
    ],
)
def test_the_cache_size_follows_the_kind_of_attention(tmp_path, keys, expected):
    path = write_gguf(tmp_path / "m.gguf", keys=keys)
    assert catalog.resolve(str(path)).header.kv_bytes_per_token == expected


def test_the_fingerprint_survives_a_copy_and_tells_weights_apart(tmp_path):
    first, tuned = write_gguf(tmp_path / "a.gguf"), write_gguf(tmp_path / "b.gguf", fill=2)
    copy = shutil.copy(first, tmp_path / "c.gguf")
    a, b, c = (catalog.resolve(str(path)).fingerprint for path in (first, tuned, copy))
    assert a == c != b


def test_any_part_of_a_split_model_stands_for_the_whole(tmp_path):
    write_gguf(tmp_path / "big.gguf", split=1)
    first, second = sorted(tmp_path.glob("big-*"))
    model = catalog.add(second)
    assert (model.name, model.path) == ("big", first)
    assert model.size == first.stat().st_size + second.stat().st_size
    second.unlink()
    with pytest.raises(UserError, match=r"00002-of-00002\.gguf is missing"):
        catalog.resolve("big")


def test_a_file_cut_off_anywhere_is_refused(tmp_path):
    path = write_gguf(tmp_path / "m.gguf")
    for size in range(path.stat().st_size - 1, 3, -7):
        os.truncate(path, size)
        with pytest.raises(UserError, match="cut off"):
            catalog.resolve(str(path))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.integers(0, 1200), st.binary(min_size=1, max_size=8))
def test_a_damaged_header_is_read_or_refused_but_never_crashes(tmp_path, offset, junk):
    path = write_gguf(tmp_path / "m.gguf")
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(junk)
    with suppress(UserError):
        assert catalog.resolve(str(path)).size == path.stat().st_size


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "is missing"),
        (lambda path: path.mkdir(), "not a file"),
        (os.mkfifo, "not a file"),
        (lambda path: path.touch(), "not a GGUF"),
        (lambda path: path.write_text("<html>Sign in</html>"), "not a GGUF"),
        (lambda path: path.write_bytes(b"GGUF\x09\0\0\0"), "version 9"),
        (lambda path: write_gguf(path, template=None), "no chat template.*instruct"),
    ],
)
def test_an_unusable_file_is_named_with_its_fault(tmp_path, make, message):
    make(tmp_path / "m.gguf")
    with pytest.raises(UserError, match=rf"m\.gguf.*{message}"):
        catalog.resolve(str(tmp_path / "m.gguf"))


def test_a_misspelt_name_suggests_the_nearest():
    with pytest.raises(UserError, match="did you mean smollm3-3b"):
        catalog.resolve("smolm3")


def test_a_model_that_is_not_pulled_gives_the_command_and_creates_nothing(models):
    with pytest.raises(UserError, match="models pull smollm3-3b"):
        catalog.resolve("smollm3-3b")
    with pytest.raises(UserError, match="offline-agent setup"):
        catalog.resolve(None)
    assert not models.exists()


def test_removing_an_added_model_keeps_its_file(tmp_path):
    path = write_gguf(tmp_path / "My Model (v2).gguf")
    assert catalog.add(path).name == "my-model-v2"
    assert catalog.resolve("my-model-v2").path == path
    assert catalog.remove("my-model-v2") == path
    assert path.exists()
    with pytest.raises(UserError, match="no model named"):
        catalog.resolve("my-model-v2")


def test_a_file_added_from_the_models_folder_is_not_deleted_under_its_catalog_name(models):
    models.mkdir()
    path = write_gguf(models / "smollm3-3b.gguf")
    catalog.add(path, "mine")
    with pytest.raises(UserError, match="added by its path as mine"):
        catalog.remove("smollm3-3b")
    assert path.exists()


def test_a_file_carried_in_can_take_the_default_name(tmp_path):
    path = write_gguf(tmp_path / "carried.gguf", "smollm3")
    catalog.add(path, catalog.DEFAULT_MODEL)
    assert catalog.resolve(None).path == catalog.pull(catalog.DEFAULT_MODEL).path == path


@pytest.mark.parametrize("name", ["", "a/b", "..", "two words", "x.gguf", "n" * 101, "taken"])
def test_a_bad_or_taken_name_is_refused(tmp_path, name):
    taken = catalog.add(write_gguf(tmp_path / "taken.gguf"))
    with pytest.raises(UserError, match="--name"):
        catalog.add(write_gguf(tmp_path / "m.gguf"), name)
    assert catalog.resolve("taken") == taken


@pytest.mark.parametrize(("text", "message"), [(json.dumps({"version": 2}), "newer"), ("[", "damaged")])
def test_an_unreadable_record_spoils_only_its_own_model(tmp_path, models, text, message):
    catalog.add(write_gguf(tmp_path / "good.gguf"))
    (models / "odd.model.json").write_text(text)
    listed = {model.name: model for model in catalog.list_models()}
    assert listed["good"].status == "ready"
    assert message in listed["odd"].problem


def test_importing_the_catalog_loads_nothing_heavy():
    code = "import sys, offline_agent.catalog; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "gguf", "requests", "llama_cpp"} & set(loaded)
