import importlib
import os
import random
import sys
import zipfile
from datetime import date, datetime, timedelta
from unicodedata import normalize

import pytest

from offline_agent.folders import bundled
from tests.workspace.trees import snapshot, write

CAFE, MAC_CAFE = (normalize(form, "Café") for form in ("NFC", "NFD"))


@pytest.fixture
def chores(folder, monkeypatch):
    """Imported afresh, as for each script."""
    monkeypatch.syspath_prepend(bundled("sandbox") / "tools")
    monkeypatch.chdir(folder)
    for name in [name for name in sys.modules if name.partition(".")[0] == "chores"]:
        monkeypatch.delitem(sys.modules, name)
    return importlib.import_module("chores")


def files_in(folder):
    return {name: data.decode() for name, (_, data, _) in snapshot(folder).items() if data is not None}


@pytest.mark.parametrize("typed", [CAFE, CAFE.upper(), MAC_CAFE.lower(), f"./{CAFE}/"])
def test_a_folder_is_found_in_any_case_and_unicode_form(chores, folder, typed):
    write(folder, {f"{MAC_CAFE}/a.txt": "a", "b.txt": "b"})
    assert [file.name for file in chores.all_files(typed)] == ["a.txt"]
    assert [file.name for file in chores.all_files(skip=[typed], types=[".TXT"])] == ["b.txt"]
    chores.move("B.TXT", typed)
    chores.delete(f"{typed}/A.txt")
    assert files_in(folder) == {f"{MAC_CAFE}/b.txt": "b"}


def test_a_name_compares_as_it_looks_and_keeps_its_spelling(chores, folder):
    write(folder, {f"{MAC_CAFE} menu.txt": "x"})
    (file,) = chores.all_files()
    assert file.name in {f"{CAFE} menu.txt"} and file.stem == f"{CAFE} menu" and CAFE in file
    assert CAFE.lower() in file.name.lower() and file.startswith(CAFE) and "Cafe" not in file.name
    assert file.name.replace(CAFE, "Bar") == "Bar menu.txt"
    chores.move(file, "out")
    assert list(files_in(folder)) == [f"out/{MAC_CAFE} menu.txt"]


def test_a_name_that_could_be_two_files_is_refused_and_never_stands_for_its_twin(chores, folder):
    write(folder, {"ab": "1", "AB": "2"})
    with pytest.raises(ValueError, match="Ab could be AB or ab"):
        chores.delete("Ab")
    chores.delete("ab")
    with pytest.raises(FileNotFoundError):
        chores.delete("ab")
    assert files_in(folder) == {"AB": "2"}


@pytest.mark.parametrize("second", [f"{CAFE}.txt", f"{MAC_CAFE}.txt", f"{CAFE}.TXT"])
@pytest.mark.parametrize("chore", ["move", "copy"])
def test_two_files_that_would_get_one_name_are_both_named(chores, folder, chore, second):
    write(folder, {f"a/{CAFE}.txt": "1", f"b/{second}": "2"})
    act = getattr(chores, chore)
    act(f"a/{CAFE}.txt", "all")
    with pytest.raises(FileExistsError, match=f"a/{CAFE}.txt and b/{second} would both become all/"):
        act(f"b/{second}", "all")
    chores.keep_both()
    assert act(f"b/{second}", "all").stem == f"{CAFE}_2"


def test_a_file_may_change_its_case_and_twins_may_move_together(chores, folder):
    write(folder, {"a.txt": "1", "A.txt": "2", "b.txt": "3"})
    chores.rename("b.txt", "B.txt")
    with pytest.raises(FileExistsError, match=r"a\.txt exists, and would be overwritten by A\.txt"):
        chores.rename("A.txt", "a.txt")
    for file in chores.all_files():
        chores.move(file, "out")
    assert files_in(folder) == {"out/a.txt": "1", "out/A.txt": "2", "out/B.txt": "3"}


def test_a_folder_is_zipped_whole_and_unpacking_never_overwrites(chores, folder):
    write(folder, {"in/a.txt": "packed", "in/deep/b.txt": "b", "out/in/A.txt": "mine"})
    chores.add_to_zip("in", "all.zip")
    chores.add_to_zip("in/a.txt", "all.zip")
    with zipfile.ZipFile("all.zip") as archive:
        assert archive.namelist() == ["in/", "in/a.txt", "in/deep/", "in/deep/b.txt"]
    with pytest.raises(FileExistsError, match=r"out/in/A\.txt exists.* by all\.zip/in/a\.txt"):
        chores.unpack("all.zip", "out")
    chores.keep_both()
    chores.unpack("all.zip", "out")
    assert files_in(folder / "out") == {"in/A.txt": "mine", "in/a_2.txt": "packed", "in/deep/b.txt": "b"}
    assert sorted(os.listdir()) == ["all.zip", "in", "out"]


def test_an_empty_file_or_a_link_is_no_duplicate(chores, folder):
    write(folder, {"stub1": "", "stub2": "", "real": "x", "real copy": "x"})
    (folder / "l").symlink_to("real")
    assert [file.name for file in chores.all_files() if file.is_duplicate] == ["real copy"]


def test_a_word_is_replaced_in_the_files_own_encoding(chores, folder):
    text = "Привет, Иван. Это письмо о новом договоре с Acme и его условиях.\r\n"  # noqa: RUF001
    write(folder, {"a.ini": text.encode("cp1251")})
    chores.replace_word("Иван", "Пётр", ["."], [])
    assert (folder / "a.ini").read_bytes() == text.replace("Иван", "Пётр").encode("cp1251")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IMG_20240315_101500.txt", "2024-03-15"),
        ("PXL_20240315101500123.txt", "2024-03-15"),
        ("IMG-20240315-WA0001.txt", "2024-03-15"),
        ("Screenshot 2024-03-15 at 10.15.00 1920x1080.txt", "2024-03-15"),
        ("scan 15-03-2024.pdf", "2024-03-15"),
        ("scan 03-15-2024.pdf", "2024-03-15"),
        ("scan 5 March 2024.pdf", "2024-03-05"),
        ("Rechnung 5.3.2024.pdf", "2024-03-05"),
        ("Rechnung_31.12.23.pdf", "2023-12-31"),
        *((name, "2010-06-15") for name in ["app v10.11.12.txt", "host 10.11.12.13.txt", "call 10.15.33.txt"]),
        ("Brief 5. März 2024.txt", "2024-03-05"),
        ("order 1987 of March 5th, 2024.txt", "2024-03-05"),
        ("statement_2024-03.pdf", "2024-03-01"),
        ("payslip 03-2024.pdf", "2024-03-01"),
        ("summary 2021.pdf", "2021-01-01"),
        ("budget 2010.pdf", "2010-06-15"),
        *((name, "2010-06-15") for name in ["IMG_2034.txt", "DSC_2019.txt", "DSC01999.txt", "invoice #2003.pdf"]),
        *((name, "2010-06-15") for name in ["w_1920x1080.txt", "w 1080 x 1920.txt", "w_2000px.txt", "part 2098.txt"]),
        *((name, "2010-06-15") for name in ["2024-02-31.txt", "31.02.2024.txt", "ref 20249999.txt", "a2019f3c.txt"]),
    ],
)
def test_only_a_real_date_in_the_name_counts(chores, folder, name, expected):
    write(folder, {name: ""})
    os.utime(name, (datetime(2010, 6, 15).timestamp(),) * 2)
    assert str(chores.File(name).date.date()) == expected


@pytest.mark.parametrize(
    ("beside", "month", "doubted"), [("b 04-25-2024", 3, False), ("b 25-04-2024", 4, False), ("b", 4, True)]
)
def test_the_other_names_settle_the_order_of_day_and_month(chores, folder, beside, month, doubted):
    write(folder, {"a 03-04-2024": "", beside: ""})
    file = chores.all_files()[0]
    assert (file.month, bool(file.date_doubt)) == (f"2024-0{month}", doubted)


def test_any_date_is_found_in_any_spelling(chores):
    chance = random.Random(1)
    for _ in range(300):
        day = date(1990, 1, 1) + timedelta(chance.randrange(12_000))
        spelled = day.strftime(chance.choice(["%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y_%m_%d"]))
        name = chance.choice(["", "scan ", "IMG_", "no 7 (final) "]) + spelled + chance.choice(["", "_001", " 800x600"])
        assert chores.dates.date_in(f"{name}.pdf").when.date() == day, name
