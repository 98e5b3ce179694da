import pytest

from tests.scripted import Body, read_as

DELETE = Body("delete(files)")


def tree(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_the_script_is_given_the_contracts_files_less_those_to_keep(guided, files, folder):
    files({"a.TMP": "", "sub/b.tmp": "", "keep/c.tmp": "", "d.txt": ""})
    guided("no more tmp files, bar keep", read_as(deletes=["*.tmp"], keeps=["keep/"]), DELETE)
    assert tree(folder) == ["d.txt", "keep/c.tmp"]


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("delete('keep')", "must be left alone"),
        ("delete('a.jpg')", "would be lost"),
        ("move('d.txt', 'pics')", "must stay where it is"),
    ],
)
def test_a_script_that_goes_beyond_the_contract_is_rolled_back(guided, files, script, fault):
    files({"a.jpg": "a", "keep/c.jpg": "c", "d.txt": "d"})
    result = guided(
        "tidy all but keep", read_as(moves=["*.jpg"], keeps=["keep/"]), Body(script), without={"attempts"}
    ).result
    assert (result.status, result.changes) == ("failed", []) and fault in result.answer


def test_files_that_the_model_only_picked_from_the_listing_stand_for_their_like(guided, files, folder):
    files({"a.jpeg": "a", "b.jpeg": "b"})
    guided("jpg please", read_as(moves=["a.jpeg"]), Body("for p in files:\n    rename(p, p.stem + '.jpg')"))
    assert tree(folder) == ["a.jpg", "b.jpg"]


def test_a_table_can_say_what_becomes_of_each_file(guided, files, folder):
    files({"names.csv": "old,new\na.jpg,cat.jpg\n", "a.jpg": "a"})
    script = Body("for row in df.itertuples():\n    rename(row.old, row.new)")
    guided("rename as in names.csv", read_as(reads=["names.csv"], moves=["*.jpg"]), script)
    assert tree(folder) == ["cat.jpg", "names.csv"]


def test_a_script_that_does_half_of_the_contract_is_thrown_away(guided, files):
    files({"a.log": "a"})
    reading, script = read_as(deletes=["*.log"], makes=["old.zip"]), Body("add_to_zip(files[0], 'old.zip')")
    result = guided("pack into old.zip, then away with them", reading, script, without={"attempts"}).result
    assert (result.status, result.changes) == ("failed", []) and "was deleted" in result.answer


def test_files_are_named_by_what_they_say_and_a_value_that_is_not_there_is_flagged(guided, files, folder):
    files({"1.txt": "Bill from Acme", "2.txt": "Bill from Bolt"})
    script = Body("for p in files:\n    rename(p, p.says('supplier') + p.suffix)")
    values = [f'{{"values": {{"supplier": "{name}"}}}}' for name in ("Acme", "Bolton", "Bolton")]
    ran = guided("name them by supplier", read_as(reads=["*.txt"], moves=["*.txt"]), script, *values)
    assert tree(folder) == ["Acme.txt", "Bolton.txt"]
    assert [event.text for event in ran.history.events if "Check" in getattr(event, "text", "")] == [
        "Check 2.txt: its supplier, Bolton, is not written there."
    ]


def test_a_script_that_picks_nothing_is_no_success(guided, files):
    files({"a.tmp": ""})
    result = guided("clean", read_as(deletes=["*.tmp"]), *[Body("x = 1")] * 3).result
    assert result.status == "failed" and "anything to change" in result.answer


def test_a_script_that_seeks_folders_among_the_files_is_told_where_they_are(guided, files, folder):
    files({"full/a.txt": "a"})
    (folder / "spare").mkdir()
    script = "for p in {}:\n    if p.is_dir() and p.is_empty:\n        delete(p)"
    scripts = (Body(script.format(one)) for one in ("files", "files", "all_folders()"))
    ran = guided("Drop what is unused", read_as(deletes=["*"]), *scripts)
    assert "all_folders()" in ran.told(-1) and [path.name for path in folder.iterdir()] == ["full"]


def test_a_date_that_a_file_says_is_traced_in_any_order_and_has_a_year(guided, files, folder):
    files({"a.txt": "Invoice of 17.11.2026"})
    script = Body("for p in files:\n    rename(p, f'{p.says(\"date\").year}.txt')")
    guided("name it by year", read_as(reads=["*.txt"], moves=["*.txt"]), script, '{"values": {"date": "2026-11-17"}}')
    assert tree(folder) == ["2026.txt"]
