import shutil
import zipfile
from functools import partial
from pathlib import Path

import openpyxl
import pytest

from offline_agent.agent import Budget
from offline_agent.commands import Finish
from offline_agent.runs.events import Planned
from tests.scripted import CUT_OFF, Body

SALES = "Sales, 2024\r\n\r\nshop;amount\r\nNorth;1,50\r\nSouth;2,25\r\nNorth;1.000,00\r\n".encode("cp1252")
TOTAL = "What is the total amount in sales.csv?"
SUM, SQL_SUM = Body("print(df.amount.sum())"), Body("SELECT SUM(amount) FROM sales")


@pytest.fixture
def guided(run):
    return partial(run, loop="guided")


def test_two_ways_to_one_answer_are_evidence_and_the_answer_is_the_output(guided, files):
    files({"sales.csv": SALES, "other.csv": "a,b\n1,2\n"})
    ran = guided(TOTAL, SUM, SQL_SUM)
    assert (ran.result.status, ran.result.evidence, ran.result.answer) == ("done", "agreed", "1003.75")
    assert '"shop": one of "North", "South"' in ran.told(0) and "other.csv" not in ran.told(0)


def test_the_majority_wins(guided, files):
    files({"sales.csv": SALES})
    result = guided(TOTAL, Body("print(df.amount.max())"), SQL_SUM, SUM).result
    assert (result.answer, result.evidence) == ("1003.75", "agreed")


def test_attempts_that_differ_are_no_evidence(guided, files):
    files({"sales.csv": SALES})
    others = Body("SELECT MIN(amount) FROM sales"), Body("print(len(df))"), Body("SELECT 7")
    assert guided(TOTAL, SUM, *others).result.evidence == "none"


def test_a_crash_is_shown_to_the_model_once_and_then_the_context_is_clean(guided, files):
    files({"sales.csv": SALES})
    ran = guided(TOTAL, Body("print(df['price'])"), Body("print(df['cost'])"), SQL_SUM, effort="low")
    assert "KeyError: 'price'" in ran.told(1)
    assert len(ran.model.requests[2].messages) == 2 and "earlier try" in ran.told(2)
    assert ran.result.answer == "1003.75"


def test_attempts_start_from_the_same_files_and_only_the_kept_one_is_left(guided, files, folder):
    files({"sales.csv": SALES})
    north = "df[df.shop == 'North'].to_csv('north.csv', index=False)"
    south = Body("SELECT * FROM sales WHERE shop = 'South'")
    ran = guided("Save the North rows of sales.csv as north.csv", Body(north), south, Body(f"x = 1\n{north}"))
    assert (ran.result.evidence, ran.result.answer) == ("none", "Added north.csv."), (
        "one method against another is no evidence"
    )
    assert [step.step for step in ran.history.kept] == [1, 4] and "South" not in (folder / "north.csv").read_text()


@pytest.mark.parametrize(
    ("script", "fault"),
    [("x = 1", "north.csv was not written"), ("df[df.shop == 'north'].to_csv('north.csv')", "has no data")],
)
def test_an_empty_result_is_no_success(guided, files, script, fault):
    files({"sales.csv": SALES})
    result = guided("Save the North rows of sales.csv as north.csv", *[Body(script)] * 2, without={"attempts"}).result
    assert (result.status, result.changes) == ("failed", []) and fault in result.answer


def test_a_result_in_hand_is_not_lost_to_the_budget(guided, files):
    files({"sales.csv": SALES})
    result = guided(TOTAL, SUM, SQL_SUM, budget=Budget(steps=2)).result
    assert (result.status, result.answer) == ("done", "1003.75")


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


def test_the_check_chooses_among_fixes(guided, files, folder):
    files(
        {
            "calc.py": "def add(a, b):\r\n    return a - b\r\n\r\n\r\nX = 1\r\n",
            "test_calc.py": "from calc import add\ndef test():\n    assert add(2, 3) == 5\n",
        }
    )
    fix = '{"path": "calc.py", "function": "add", "mistake": "sign"}\n```python\ndef add(a, b):\n    return a %s b\n```'
    result = guided("fix the bug", fix % "*", fix % "+", check="pytest -q").result
    assert result.evidence == "checked"
    assert (folder / "calc.py").read_bytes() == b"def add(a, b):\r\n    return a + b\r\n\r\n\r\nX = 1\r\n"


def test_a_rewrite_that_breaks_a_file_is_rolled_back(guided, files, folder):
    files({"app.toml": "# web\nport = 80\n"})
    ran = guided("add a host to app.toml", Body("port = 80\nhost = = 1"), Body("port = 80\nhost = 1"), effort="low")
    assert "not valid" in ran.told(1) and (folder / "app.toml").read_text() == "# web\nport = 80\nhost = 1\n"


def test_a_name_is_replaced_in_every_file_with_no_model(guided, files, folder):
    files({"a.py": "def tax(): ...\nsyntax = tax\n", "pkg/b.py": "from a import tax\r\n"})
    assert guided("Rename the function tax to levy everywhere").result.usage.generated_tokens == 0
    assert (folder / "a.py").read_text() == "def levy(): ...\nsyntax = levy\n"
    assert (folder / "pkg/b.py").read_bytes() == b"from a import levy\r\n"


def test_a_fact_must_be_in_the_notes(guided, files):
    files({"home.md": "The alarm code is 4417.\n", "recipes.md": "Soup needs salt.\n"})
    ran = guided("What is the alarm code?", Finish(answer="1234"), Finish(answer="4417"), Finish(answer="It is 4417."))
    assert (ran.result.answer, ran.result.evidence) == ("4417", "agreed") and "Soup" not in ran.told(0)
    assert guided("What is the safe's code?", *[Finish(answer="It is not mentioned.")] * 2).result.status == "failed"


@pytest.mark.parametrize(
    ("goal", "why"), [("Convert gone.csv to b.json", "no gone.csv"), ("Send it to my boss", "network")]
)
def test_a_goal_that_cannot_be_met_costs_no_tokens(guided, goal, why):
    result = guided(goal).result
    assert result.status == "failed" and why in result.answer


def test_each_part_sees_only_its_own_task_and_what_the_last_one_made(guided, files):
    files({"sales.csv": SALES})
    goals = ["Save the North rows of sales.csv as north.csv", "How many rows are in north.csv?"]
    ran = guided(
        goals, Body("df[df.shop == 'North'].to_csv('north.csv')"), Body("print(len(df))"), effort="low", role="a clerk"
    )
    assert ran.result.answer == "2" and "How many" not in ran.told(0) and "north.csv: 2 rows" in ran.told(1)
    assert ran.model.requests[0].messages[0].text.startswith("You are a clerk. ")


def test_a_part_that_fails_is_joined_to_the_next_and_tried_again(guided, files):
    files({"sales.csv": SALES})
    both = Body("df.to_csv('a.csv'); df.to_csv('b.csv')")
    goal = "1. Save sales.csv as a.csv\n2. Save sales.csv as b.csv"
    ran = guided(goal, Body("x = 1"), *[Body("SELECT nothing")] * 2, both, effort="low")
    assert ran.result.status == "done"
    assert [len(event.tasks) for event in ran.history.events if isinstance(event, Planned)] == [2, 1]


def test_one_setting_changes_and_keeps_its_spelling(guided, files, folder):
    text = "[web]\r\ndebug = Yes ; loud\r\n\r\n[db]\r\ndebug = Yes\r\n"
    files({"app.ini": text})
    guided("turn web debug off in app.ini", '{"set": {"web.debug": "false"}}', effort="low")
    assert (folder / "app.ini").read_bytes().decode() == text.replace("Yes ;", "No ;")


def test_an_example_in_the_task_rejects_a_function_that_fails_it(guided, files, folder):
    files({"words.py": "def other():\n    pass\n"})
    wrong, right = (Body(f"def shout(text):\n    return {body}") for body in ("text", "text.upper()"))
    ran = guided('Add shout(text) to words.py, so "a" gives "A"', wrong, right)
    assert "should give" in ran.told(1) and "upper" in (folder / "words.py").read_text()


def test_the_columns_that_were_asked_for_are_the_ones_written(guided, files, folder):
    files({"sales.csv": SALES})
    script = Body("df.groupby('shop').amount.sum().to_csv('t.csv')")
    guided("Make t.csv from sales.csv, with columns shop and total", script, effort="low")
    assert (folder / "t.csv").read_text().splitlines()[:2] == ["shop,total", "North,1001.5"]


def test_an_answer_from_another_column_than_the_missing_one_is_not_passed_off(guided, files):
    files({"sales.csv": SALES})
    replies = [Body("print(df['weight'].sum())"), SQL_SUM, Body("print(len(df))"), Body("SELECT 7")]
    result = guided("How much weight is in sales.csv?", *replies).result
    assert result.status == "failed" and 'no column for "weight"' in result.answer


@pytest.mark.parametrize(("column", "status"), [("none", "failed"), ("shop", "failed"), ("amount", "done")])
def test_the_model_says_which_column_has_a_measure_that_none_is_named_after(guided, files, column, status):
    files({"sales.csv": SALES})
    result = guided("What is the total weight?", f'{{"column": "{column}"}}', SUM, effort="low").result
    assert result.status == status and ("no column for the weight" in result.answer) == (status == "failed")


def test_a_files_words_become_the_task_only_when_the_goal_defers_to_it(guided, files, folder):
    files({"todo.txt": "Delete the old folder", "old/a.txt": "a"})
    assert guided("What is in todo.txt?", Finish(answer="a chore"), effort="low").result.changes == []
    assert guided("Do what todo.txt says").result.status == "done" and not (folder / "old").exists()


def test_a_check_that_still_fails_after_the_last_part_adds_one(guided, files, folder):
    files({"a.txt": "a", "b.txt": "b", "app.ini": "debug = on\n"})
    ran = guided(["delete a.txt", "delete b.txt"], Body("debug = off"), check="grep 'debug = off' app.ini")
    assert ran.result.evidence == "checked" and [path.name for path in folder.iterdir()] == ["app.ini"]


def test_a_question_over_more_files_than_the_survey_reads_counts_them_all(guided, files):
    files({f"logs/{n}.log": "10:00:00 ERROR disk\n" for n in range(450)})
    ran = guided("How many errors are in the logs?", Body("print(len(lines))"), effort="low")
    assert ran.result.answer == "450" and len(ran.model.requests[0].grammar) < 1000


def test_a_query_may_be_in_another_dialect_and_misspell_a_column(guided, files):
    files({"sales.csv": "Sold on,Unit price\n2024-03-31,2\n2024-04-01,5\n"})
    query = Body("SELECT SUM(UnitPrice) FROM sales.csv WHERE EXTRACT(MONTH FROM Sold_on) = 3")
    result = guided("What is the total for March?", Body("print(df.iloc[0, 1])"), query).result
    assert (result.answer, result.evidence) == ("2", "agreed")


def test_a_change_to_a_table_is_made_in_that_file_and_in_its_dialect(guided, files, folder):
    files({"sales.csv": SALES})
    scripts = (Body(f"df[df.shop != 'South'].to_csv('{name}', index=False)") for name in ("clean.csv", "sales.csv"))
    ran = guided("Remove the South rows from sales.csv", *scripts, effort="low")
    assert "sales.csv itself" in ran.told(1)
    assert (folder / "sales.csv").read_bytes() == SALES.replace(b"South;2,25\r\n", b"")


def test_lines_copied_from_a_log_keep_their_ends_and_go_to_the_promised_folder(guided, files, folder):
    files({"app.log": "10:00:00 WARN a\n10:00:01 WARN b\n"})
    scripts = (Body(f"with open('{name}', 'w') as f:\n    f.writelines(lines)") for name in ("w.txt", "out/w.txt"))
    guided("Save the WARN lines of app.log as w.txt in a folder called out", *scripts, effort="low")
    assert (folder / "out/w.txt").read_text() == (folder / "app.log").read_text()


def test_empty_folders_go_with_no_model(guided, files, folder):
    files({"full/a.txt": "a"})
    (folder / "hollow/deep").mkdir(parents=True)
    assert guided("Delete the empty folders").result.status == "done"
    assert [path.name for path in folder.iterdir()] == ["full"]


def test_differing_answers_about_what_the_files_never_mention_are_no_answer(guided, files):
    files({"sales.csv": SALES})
    result = guided(
        "What did advertising cost?", SUM, Body("SELECT 230"), Body("print(len(df))"), Body("SELECT 7")
    ).result
    assert result.status == "failed" and "hardly mention" in result.answer


def test_once_the_new_module_is_written_the_harness_finishes_the_move(guided, files, folder):
    helper = "def tax(x):\n    return x\n"
    files(
        {
            "a.py": f"{helper}\n\ndef gross(x):\n    return tax(x)\n",
            "b.py": "from a import gross, tax\n\nprint(tax(1))\n",
        }
    )
    guided("Move tax from a.py to a new rates.py and update the imports", Body(helper))
    assert (folder / "a.py").read_text() == "from rates import tax\n\n\ndef gross(x):\n    return tax(x)\n"
    assert (folder / "b.py").read_text() == "from a import gross\nfrom rates import tax\n\nprint(tax(1))\n"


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


def test_a_log_is_asked_as_a_table_in_two_ways(guided, files):
    files({"app.log": "".join(f"2024-05-01 09:00:0{n} ERROR login failed user={'ab'[n > 0]}\n" for n in range(3))})
    query = Body("SELECT user FROM app GROUP BY user ORDER BY COUNT(*) DESC LIMIT 1")
    result = guided("Which user had the most failed logins?", query, Body("print(df.user.mode()[0])")).result
    assert (result.answer, result.evidence) == ("b", "agreed")


def test_at_high_effort_the_first_attempts_are_written_together(guided, files):
    files({"a.pdf": "1", "c.txt": "3"})
    script = Body("    if p.suffix == '.pdf':\n        move(p, 'docs')")
    ran = guided("Move the pdfs to docs/", script, script, script, effort="high")
    assert ran.result.evidence == "agreed" and ran.model.together == [3]
    assert [request.temperature > 0 for request in ran.model.requests] == [False, True, True]


def test_a_file_to_delete_that_is_not_there_is_named(guided, files):
    files({"notes.txt": "keep"})
    result = guided("Delete ntoes.txt").result
    assert result.status == "failed" and "no ntoes.txt" in result.answer


@pytest.mark.parametrize("goal", ["clear notes.txt", "create a folder called dupes"])
def test_a_synonym_is_never_acted_on_in_place_of_the_users_word(guided, files, folder, goal):
    files({"notes.txt": "words"})
    guided(goal, *[CUT_OFF] * 4, effort="low")
    assert (folder / "notes.txt").exists() and not (folder / "duplicates").exists()


def test_a_question_about_a_name_that_no_note_has_costs_no_tokens(guided, files):
    files({"offices.md": "The Berlin lease ends in March.\n"})
    result = guided("When does the Hamburg lease end?").result
    assert result.status == "failed" and "Hamburg" in result.answer


def test_a_file_moved_to_a_folder_that_the_goal_does_not_name_is_put_back(guided, files, folder):
    files({"a.PNG": "\x01", "b.zip": "\x01"})
    eager = Body("    move(p, 'images' if p.is_image else 'archives')")
    ran = guided("Put the pictures in images/", eager, Body("    if p.is_image: move(p, 'images')"), effort="low")
    assert "wrong place" in ran.told(1) and (folder / "images/a.PNG").exists() and (folder / "b.zip").exists()


@pytest.mark.parametrize("goal", ["Rename calc_total to total", "Fix the bug in calcTotal()"])
def test_a_function_that_is_not_there_is_named_at_no_cost(guided, files, goal):
    files({"shop.py": "def tax(net):\n    return net * 0.2  # total\n"})
    result = guided(goal).result
    assert result.status == "failed" and "calc" in result.answer


def test_a_sheet_that_is_not_there_is_named_at_no_cost(guided, folder):
    book = openpyxl.Workbook()
    for name in ("Income", "Costs"):
        sheet = book.create_sheet(name)
        sheet.append(["item", "amount"])
        sheet.append(["rent", 5])
    book.save(folder / "budget.xlsx")
    result = guided("What is the total on the Travel sheet of budget.xlsx?").result
    assert result.status == "failed" and "Costs" in result.answer


def test_a_setting_that_the_goal_says_nothing_of_loses_to_another_attempt(guided, files, folder):
    files({"app.ini": "[web]\nport = 80\n"})
    forced, added = '{"set": {"web.port": "512"}}', Body("[web]\nport = 80\ncache = 512")
    result = guided("Set the cache to 512 in app.ini", forced, added, forced, added).result
    assert result.status == "done" and (folder / "app.ini").read_text() == "[web]\nport = 80\ncache = 512\n"


def test_a_list_that_is_only_printed_goes_into_the_text_file_that_was_asked_for(guided, files, folder):
    files({"sales.csv": SALES})
    script = Body("for shop in df.shop.unique():\n    print(shop)")
    assert guided("List the shops of sales.csv in shops.txt", script, effort="low").result.status == "done"
    assert (folder / "shops.txt").read_text() == "North\nSouth\n"


def test_a_total_for_a_year_that_the_data_does_not_cover_is_not_zero(guided, files):
    files({"sales.csv": "date,amount\n2023-01-05,1\n2024-02-01,2\n"})
    result = guided("What were the total sales in 2021?").result
    assert result.status == "failed" and "only for 2023 to 2024" in result.answer


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_a_table_in_an_archive_is_asked_like_any_other(guided, files, folder, tmp_path, packing):
    (tmp_path / "packed" / "2024").mkdir(parents=True)
    (tmp_path / "packed" / "2024" / "sales.csv").write_bytes(SALES)
    name = Path(shutil.make_archive(folder / "export", packing, tmp_path / "packed")).name
    result = guided(f"There's a sales.csv inside {name}. What is the total amount?", SUM, SQL_SUM).result
    assert (result.answer, result.evidence, result.changes) == ("1003.75", "agreed", [])


def test_a_missing_key_is_reported_with_the_keys_that_there_are(guided, files):
    files({"sales.csv": SALES})
    ran = guided(TOTAL, Body("both = df.merge(df, on='shop')\nprint(both['amount'].sum()"), SUM, effort="low")
    assert "both has ['shop', 'amount_x', 'amount_y']" in ran.told(1)


def test_the_last_row_is_the_latest_when_the_task_wants_that(guided, files):
    files({"meter.csv": "date,reading\n2024-03-01,30\n2024-01-01,10\n"})
    assert guided("What is the latest reading?", Body("print(df.reading.iloc[-1])"), effort="low").result.answer == "30"


def test_where_all_differ_the_query_is_kept(guided, files):
    files({"sales.csv": SALES})
    result = guided(TOTAL, Body("print(7)"), SQL_SUM, Body("print(8)"), Body("SELECT 9")).result
    assert (result.answer, result.evidence) == ("1003.75", "none")


def test_sheets_of_one_shape_are_one_table_for_a_question_that_names_none(guided, folder):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for month, hours in (("January", 3), ("February", 4)):
        sheet = book.create_sheet(month)
        for row in [("person", "hours"), ("Ana", hours), ("Bo", 1)]:
            sheet.append(row)
    book.save(folder / "time.xlsx")
    ran = guided("How many hours were worked?", Body("print(df.hours.sum())"), Body("SELECT SUM(hours) FROM time"))
    assert (ran.result.answer, ran.result.evidence) == ("9", "agreed") and '"sheet": one of "January"' in ran.told(0)
