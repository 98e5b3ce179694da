import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from tests.agent.sales import SALES, SQL_SUM, SUM, TOTAL
from tests.scripted import Body


def test_the_columns_that_were_asked_for_are_the_ones_written(guided, files, folder):
    files({"sales.csv": SALES})
    script = Body("df.groupby('shop').amount.sum().to_csv('t.csv')")
    guided("Make t.csv from sales.csv, with columns shop and total", script, effort="low")
    assert (folder / "t.csv").read_text().splitlines()[:2] == ["shop,total", "North,1001.5"]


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


def test_a_log_is_asked_as_a_table_in_two_ways(guided, files):
    files({"app.log": "".join(f"2024-05-01 09:00:0{n} ERROR login failed user={'ab'[n > 0]}\n" for n in range(3))})
    query = Body("SELECT user FROM app GROUP BY user ORDER BY COUNT(*) DESC LIMIT 1")
    result = guided("Which user had the most failed logins?", query, Body("print(df.user.mode()[0])")).result
    assert (result.answer, result.evidence) == ("b", "agreed")


def test_a_list_that_is_only_printed_goes_into_the_text_file_that_was_asked_for(guided, files, folder):
    files({"sales.csv": SALES})
    script = Body("for shop in df.shop.unique():\n    print(shop)")
    assert guided("List the shops of sales.csv in shops.txt", script, effort="low").result.status == "done"
    assert (folder / "shops.txt").read_text() == "North\nSouth\n"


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


@pytest.mark.parametrize(("goal", "label"), [("Which branch sold most?", "branch"), ("Which file sold most?", "file")])
def test_files_that_are_joined_can_be_told_apart(guided, files, goal, label):
    files({"branches/sales_north.csv": "item,sold\na,1\nb,2\n", "branches/sales_south.csv": "item,sold\na,9\n"})
    script = Body(f"print(df.groupby('{label}').sold.sum().idxmax())")
    result = guided(goal, script, Body(f"SELECT {label} FROM data1 ORDER BY sold DESC LIMIT 1")).result
    assert (result.answer, result.evidence) == ({"branch": "south", "file": "sales_south.csv"}[label], "agreed")


@pytest.mark.parametrize("shape", ["%s", "[%s]"])
def test_a_series_of_json_files_is_one_list(guided, files, shape):
    files({f"runs/run{number}.json": shape % f'{{"state": "{"ab"[number < 2]}"}}' for number in range(7)})
    script = Body("print(sum(run['state'] == 'b' for run in data))")
    assert guided("How many runs have the state b?", script, effort="low").result.answer == "2"


@pytest.mark.parametrize("ending", ["print(totals)", "write_table(totals, 'totals.json')"])
def test_a_dict_is_saved_as_the_json_that_was_asked_for(guided, files, folder, ending):
    files({"sales.csv": SALES})
    script = Body(f"totals = {{'rows': df.shop.count(), 'shops': df.shop.unique()}}\n{ending}")
    guided("Turn sales.csv into totals.json", script, effort="low")
    assert json.loads((folder / "totals.json").read_text()) == {"rows": 3, "shops": ["North", "South"]}


def test_a_name_is_found_in_any_case(guided, files):
    files({"bank.csv": "text,amount\nNETFLIX.COM 1,2\nNetflix BV,3\nRent,9\n"})
    script = Body("print(df[df.text.str.contains('Netflix')].amount.sum())")
    assert guided("How much did I pay Netflix?", script, effort="low").result.answer == "5"


@pytest.mark.parametrize("wrong", ["print(df.amount.max())", "print('amount')"])
def test_a_number_or_a_heading_is_no_name(guided, files, wrong):
    files({"sales.csv": SALES})
    query = Body("SELECT shop FROM sales ORDER BY amount DESC LIMIT 1")
    assert guided("Which shop has the highest amount?", Body(wrong), query, effort="low").result.answer == "North"


def test_a_list_says_which_rows_leave_the_table(guided, files, folder):
    files({"news.csv": "name,email\nA,a@x.org\nB,b@x.org\n", "gone.txt": "a@x.org\n"})
    script = Body("df[~df.email.isin(lines)].to_csv('news.csv', index=False)")
    ran = guided("Take everyone listed in gone.txt out of news.csv", script, effort="low")
    assert "back to news.csv" in ran.told(0) and (folder / "news.csv").read_text() == "name,email\nB,b@x.org\n"
