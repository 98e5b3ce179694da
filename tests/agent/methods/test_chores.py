import gzip
import json
import tarfile
from functools import partial

import pytest

from tests.scripted import Body


@pytest.fixture
def guided(run):
    return partial(run, loop="guided")


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_few_new_names_become_a_rule_for_all_and_a_script_confirms_it(guided, files, folder):
    files({f"show/ep{number}.mkv": "\x01" for number in range(1, 31)} | {"show/top5.txt": "x"})

    def preview(request):
        shown = [name for name in map("ep{}.mkv".format, range(1, 31)) if f'"{name}' in request.grammar]
        assert 1 < len(shown) < 7
        padded = {name: f"ep{int(name[2:-4]):02}.mkv" for name in sorted(shown)}
        return json.dumps({"new_names": padded | {"top5.txt": "top5.txt"}})

    script = Body("    if p.suffix == '.mkv': rename(p, 'ep' + p.stem[2:].zfill(2))")
    result = guided("Pad the numbers in the file names of the episodes to two digits", preview, script).result
    assert result.evidence == "agreed"
    assert names(folder) == [*(f"show/ep{number:02}.mkv" for number in range(1, 31)), "show/top5.txt"]


def test_a_chore_must_fit_its_own_example(guided, files):
    files({"a1.txt": "1", "b2.txt": "2"})
    wrong = Body("    move(p, 'x')")
    goal = "Move the files into folders by letter, e.g. a1.txt -> a/a1.txt"
    assert "a1.txt must become a/a1.txt" in guided(goal, wrong, without={"attempts"}).result.answer


def test_only_the_named_types_are_moved_even_if_the_script_forgets(guided, files, folder):
    files({"README.md": "r", "faq.MD": "f", "app.py": "x = 1\n"})
    guided("Move the .md files except README.md into docs/", Body("    move(p, 'docs')"), effort="low")
    assert names(folder) == ["README.md", "app.py", "docs/faq.MD"]


def test_copies_keep_their_subfolders_when_the_task_says_so(guided, files, folder):
    files({"a.docx": "1", "work/a.docx": "2"})
    script = Body("    copy(p, 'backup')")
    guided("Copy the .docx files to backup/, keeping the folder structure", script, effort="low")
    assert names(folder) == ["a.docx", "backup/a.docx", "backup/work/a.docx", "work/a.docx"]


def test_a_file_can_be_renamed_and_then_moved_under_its_old_name(guided, files, folder):
    files({"pics/rome/1.jpg": "\x01"})
    script = Body("    rename(p, f'{p.parent.name}_{p.name}')\n    move(p, 'pics')")
    guided("Flatten pics, and put the name of the subfolder in front", script, effort="low")
    assert names(folder) == ["pics/rome_1.jpg"]


def test_the_folders_that_a_move_has_emptied_go_without_the_model_hearing_of_them(guided, files, folder):
    files({"in/a/x.mp3": "\x01"})
    goal = "Move them all to out/ and remove the folders that end up empty"
    ran = guided([goal], Body("    move(p, 'out')"), effort="low", without={"plan"})
    assert "empty" not in ran.told(0) and [path.name for path in folder.iterdir()] == ["out"]


def test_to_clear_files_is_not_taken_for_an_order_to_delete_them(guided, files, folder):
    files({"a.log": "old\n"})
    guided("clear all .log files", Body("    p.write_text('')"), effort="low")
    assert (folder / "a.log").read_text() == ""


def test_a_module_is_renamed_with_its_imports_and_nothing_else(guided, files, folder):
    files(
        {
            "pkg/stats.py": "def stats(): ...\n",
            "pkg/a.py": "from .stats import stats\r\nstats()\r\n",
            "b.py": "import os, pkg.stats\npkg.stats.stats()\nprint('stats.txt')\n",
        }
    )
    assert guided("rename pkg/stats.py to maths.py and fix the imports").result.status == "done"
    assert (folder / "pkg/a.py").read_bytes() == b"from .maths import stats\r\nstats()\r\n"
    assert (folder / "b.py").read_text() == "import os, pkg.maths\npkg.maths.stats()\nprint('stats.txt')\n"


def test_new_subfolders_go_inside_the_folder_that_is_sorted(guided, files, folder):
    files({"deals/acme_1.pdf": "\x01", "deals/cole_2.pdf": "\x01"})
    ran = guided("Sort deals/ into one subfolder per client", Body("    move(p, p.stem.split('_')[0])"), effort="low")
    assert "[0] acme, [1] 1" in ran.told(0) and names(folder) == ["deals/acme/acme_1.pdf", "deals/cole/cole_2.pdf"]


def test_an_archive_is_of_the_kind_that_its_name_says(guided, files, folder):
    files({"a.log": "1", "b.log": "2"})
    guided("Pack the .log files as logs.tar.gz and delete them", Body("    add_to_zip(p, 'logs.tar.gz')"), effort="low")
    with tarfile.open(folder / "logs.tar.gz", "r:gz") as packed:
        assert packed.getnames() == ["a.log", "b.log"] and names(folder) == ["logs.tar.gz"]


def test_a_folder_that_files_are_put_in_is_not_where_they_are_looked_for(guided, files, folder):
    files({"a.pdf": "\x01", "docs/b.txt": "b"})
    guided("put the pdfs in docs/", Body("    move(p, 'docs')"), effort="low")
    assert names(folder) == ["docs/a.pdf", "docs/b.txt"]


def test_a_package_is_renamed_with_its_imports(guided, files, folder):
    files(
        {"shop/__init__.py": "", "shop/a.py": "x = 1\n", "main.py": "import shop.a\nfrom shop.a import x\nshop.a.x\n"}
    )
    guided("Rename the shop package to store")
    assert (folder / "main.py").read_text() == "import store.a\nfrom store.a import x\nstore.a.x\n"
    assert names(folder) == ["main.py", "store/__init__.py", "store/a.py"]


def test_gzip_replaces_each_file(guided, files, folder):
    files({"a.log": "1", "b.log": "2"})
    guided("gzip every log", Body("    gzip_file(p)"), effort="low")
    assert names(folder) == ["a.log.gz", "b.log.gz"] and gzip.decompress((folder / "b.log.gz").read_bytes()) == b"2"
