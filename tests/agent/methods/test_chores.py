import gzip
import json
import re
import tarfile
import zipfile

import pytest

from tests.scripted import CUT_OFF, Body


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
    script = Body("    move(p, p.stem.split('_')[0])")
    ran = guided("Sort deals/ into one subfolder per client", CUT_OFF, script, effort="low")
    assert "[0] acme, [1] 1" in ran.told(1) and names(folder) == ["deals/acme/acme_1.pdf", "deals/cole/cole_2.pdf"]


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


def test_a_chore_keeps_to_its_folder_and_off_what_is_ruled_out(guided, files, folder):
    files({"in/a.txt": "a", "in/keep/b.txt": "b", "c.txt": "c"})
    goal = "Move the files in in/ to done, but don't touch the keep folder"
    guided(goal, Body("    move(p, 'done')"), effort="low")
    assert {str(path.relative_to(folder)) for path in folder.rglob("*.txt")} == {"done/a.txt", "in/keep/b.txt", "c.txt"}


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("    rename(p, 'same.txt')", "overwritten"),
        ("    p.unlink()", "would be lost"),
        ("    p.rename(f'x/{p}')", "wrong folder"),
    ],
)
def test_a_rename_may_lose_and_misplace_nothing(guided, files, script, fault):
    files({"a.txt": "a", "b.txt": "b"})
    result = guided("Rename the files by their contents", *[Body(script)] * 4, effort="low").result
    assert (result.status, result.changes) == ("failed", []) and fault in result.answer


def test_empty_folders_go_with_no_model(guided, files, folder):
    files({"full/a.txt": "a"})
    (folder / "hollow/deep").mkdir(parents=True)
    assert guided("Delete the empty folders").result.status == "done"
    assert [path.name for path in folder.iterdir()] == ["full"]


def test_every_file_of_a_type_goes_with_no_model_but_only_in_the_named_folder(guided, files, folder):
    files({"src/a.BAK": "a", "src/deep/b.tmp": "b", "src/c.txt": "c", "d.bak": "d"})
    guided("Delete all the .bak and .tmp files in the src folder")
    assert {path.name for path in folder.rglob("*.*")} == {"c.txt", "d.bak"}


def test_originals_go_only_if_they_are_in_the_zip(guided, files):
    files({"a.log": "a", "b.log": "b"})
    careless = Body("    add_to_zip('a.log', 'old.zip') if p.name == 'a.log' else None\n    delete(p)")
    result = guided(
        "Zip the logs as old.zip, then delete the originals", careless, careless, without={"attempts"}
    ).result
    assert result.status == "failed" and "b.log was deleted" in result.answer


def test_the_harness_deletes_just_what_was_zipped(guided, files):
    files({"a.log": "a", "b.log": "b"})
    script = Body("    if p.name == 'a.log':\n        add_to_zip(p, 'old.zip')")
    ran = guided("Zip the old logs as old.zip, then delete those originals, and tell me how many", script, effort="low")
    assert {(change.path, change.change) for change in ran.result.changes} == {
        ("a.log", "deleted"),
        ("old.zip", "added"),
    }
    assert ran.result.answer == "That was 1 file." and "delete" not in ran.told(0)


def test_folders_are_made_and_an_archive_unpacked_with_no_model(guided, files, folder):
    files({"app.ini": "a = 1\n"})
    with zipfile.ZipFile(folder / "data.zip", "w") as archive:
        archive.writestr("q1/a.txt", "one")
    goals = ["Create folders src and docs", "unzip data.zip into raw", "Back up app.ini as app.ini.bak"]
    assert guided(goals).result.status == "done"
    assert (folder / "src").is_dir() and (folder / "docs").is_dir()
    assert [(folder / name).read_text() for name in ("raw/q1/a.txt", "app.ini.bak")] == ["one", "a = 1\n"]


def test_unpacking_overwrites_nothing(guided, files, folder):
    files({"a.txt": "mine"})
    with zipfile.ZipFile(folder / "data.zip", "w") as archive:
        archive.writestr("a.txt", "theirs")
    result = guided("unzip data.zip").result
    assert result.status == "failed" and "would be overwritten" in result.answer


def test_the_number_of_files_that_were_moved_comes_from_the_diff(guided, files):
    files({"a.pdf": "1", "b.pdf": "2", "c.txt": "3"})
    script = Body("    if p.suffix == '.pdf':\n        move(p, 'docs')")
    ran = guided("Move the pdfs to docs/ and tell me how many you moved", script, effort="low")
    assert ran.result.answer == "That was 2 files." and "how many" not in ran.told(0)


@pytest.mark.parametrize("goal", ["clear notes.txt", "create a folder called dupes"])
def test_a_synonym_is_never_acted_on_in_place_of_the_users_word(guided, files, folder, goal):
    files({"notes.txt": "words"})
    guided(goal, *[CUT_OFF] * 4, effort="low")
    assert (folder / "notes.txt").exists() and not (folder / "duplicates").exists()


def test_a_file_moved_to_a_folder_that_the_goal_does_not_name_is_put_back(guided, files, folder):
    files({"a.PNG": "\x01", "b.zip": "\x01"})
    eager = Body("    move(p, 'images' if p.is_image else 'archives')")
    ran = guided("Put the pictures in images/", eager, Body("    if p.is_image: move(p, 'images')"), effort="low")
    assert "wrong place" in ran.told(1) and (folder / "images/a.PNG").exists() and (folder / "b.zip").exists()


def test_a_few_folders_show_which_piece_of_the_name_to_sort_by(guided, files, folder):
    files({f"in/{year}_{client}.pdf": "\x01" for year in (23, 24) for client in ("acme", "birch", "cole")})

    def preview(request):
        shown = sorted(set(re.findall(r"\d\d_[a-z]+\.pdf", request.grammar)))
        return json.dumps({"folders": {name: name[3:-4].title() for name in shown}})

    guided("Sort the files in in/ into one folder per client", preview, effort="low")
    assert names(folder) == [f"in/{c}/{year}_{c}.pdf" for c in ("acme", "birch", "cole") for year in (23, 24)]


def test_a_table_can_say_what_becomes_of_each_file(guided, files, folder):
    files({"badges/1.jpg": "\x011", "badges/2.jpg": "\x012", "staff.csv": "id;name\n1;Ada\n2;Bo\n"})
    script = Body("for p in files:\n    rename(p, df.set_index('id').name[int(p.stem)])")
    ran = guided("Rename the files in badges/ using staff.csv", script, effort="low")
    assert names(folder) == ["badges/Ada.jpg", "badges/Bo.jpg", "staff.csv"] and '"name"' in ran.told(0)


def test_files_of_one_name_are_numbered_when_the_task_foresees_it(guided, files, folder):
    files({"a/scan.pdf": "\x01a", "b/scan.pdf": "\x01b"})
    guided("Move the PDFs into all/. Some have the same name", Body("    move(p, 'all')"), effort="low")
    assert names(folder) == ["all/scan.pdf", "all/scan_2.pdf"]


@pytest.mark.parametrize(
    ("goal", "partly", "wholly", "lesson"),
    [
        (
            "Move the small files to a/ and the big files to b/",
            "move(p, 'a')",
            "move(p, 'a' if p.size < 2 else 'b')",
            "No file was moved to b/",
        ),
        ("Move the files into dated folders, like 2024-01", "move(p, '2024')", "move(p, '2024-05')", "named like"),
        (
            "Move the PDFs and all of the png files into a folder",
            "p.suffix == '.pdf' and move(p, 'a')",
            "move(p, 'a')",
            ".png files were left out",
        ),
        (
            "Rename the files, taken today, with underscores for the spaces",
            "rename(p, re.sub('[ -]', '_', p.name))",
            "rename(p, p.name.replace(' ', '_'))",
            "more than the task says",
        ),
    ],
)
def test_a_chore_with_an_oversight_loses_to_another_attempt(guided, files, goal, partly, wholly, lesson):
    files({"one a-b.pdf": "\x01", "two.png": "\x01\x01"})
    ran = guided(goal, Body(f"    {partly}"), Body(f"    {wholly}"), effort="low")
    assert lesson in ran.told(1) and [step.step for step in ran.history.kept] == [2, 3]


def test_files_are_numbered_as_people_count_with_no_model(guided, files, folder):
    files({"trip/d9.jpg": "\x019", "trip/d10.JPG": "\x0110", "trip/plan.txt": "x"})
    guided("Rename the pictures in trip/ to oslo_01.jpg, oslo_02.jpg and so on")
    assert names(folder) == ["trip/oslo_01.jpg", "trip/oslo_02.jpg", "trip/plan.txt"]
    assert (folder / "trip/oslo_01.jpg").read_text() == "\x019"


def test_files_that_are_to_come_up_get_no_new_subfolders(guided, files, folder):
    files({"music/a/1.mp3": "\x01", "music/b/2.flac": "\x01", "todo.txt": "x"})
    guided("Move all the audio files up into music/", Body("    move(p, 'music/' + p.stem)"), effort="low")
    assert names(folder) == ["music/1.mp3", "music/2.flac", "todo.txt"]


def test_only_the_highest_version_of_each_is_kept(guided, files, folder):
    files(dict.fromkeys(["a_v9.doc", "a_v10.doc", "b_v1.doc", "notes 1.doc", "notes 2.doc"], "\x01"))
    guided("Keep only the highest version of each of the files", Body("    delete(p)"), effort="low")
    assert names(folder) == ["a_v10.doc", "b_v1.doc", "notes 1.doc", "notes 2.doc"]


def test_a_stray_file_with_no_date_in_its_name_stays(guided, files, folder):
    files({"IMG_20230105.jpg": "\x01", "IMG_20240105.jpg": "\x01", "notes.txt": "x"})
    guided("Sort the camera files into folders by year", Body("    move(p, year)"), effort="low")
    assert names(folder) == ["2023/IMG_20230105.jpg", "2024/IMG_20240105.jpg", "notes.txt"]


def test_a_folder_is_zipped_without_its_neighbours(guided, files, folder):
    files({"src/a.py": "", "b.txt": "b"})
    guided("zip the src folder as src.zip", Body("    add_to_zip(p, 'src.zip')"), effort="low")
    with zipfile.ZipFile(folder / "src.zip") as archive:
        assert archive.namelist() == ["src/a.py"]
