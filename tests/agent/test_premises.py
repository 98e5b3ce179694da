import openpyxl
import pytest

from tests.agent.sales import SALES, SQL_SUM, SUM
from tests.scripted import Body


@pytest.mark.parametrize(
    ("goal", "why"), [("Convert gone.csv to b.json", "no gone.csv"), ("Send it to my boss", "network")]
)
def test_a_goal_that_cannot_be_met_costs_no_tokens(guided, goal, why):
    result = guided(goal).result
    assert result.status == "failed" and why in result.answer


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


def test_differing_answers_about_what_the_files_never_mention_are_no_answer(guided, files):
    files({"sales.csv": SALES})
    result = guided(
        "What did advertising cost?", SUM, Body("SELECT 230"), Body("print(len(df))"), Body("SELECT 7")
    ).result
    assert result.status == "failed" and "hardly mention" in result.answer


def test_a_file_to_delete_that_is_not_there_is_named(guided, files):
    files({"notes.txt": "keep"})
    result = guided("Delete ntoes.txt").result
    assert result.status == "failed" and "no ntoes.txt" in result.answer


def test_a_question_about_a_name_that_no_note_has_costs_no_tokens(guided, files):
    files({"offices.md": "The Berlin lease ends in March.\n"})
    result = guided("When does the Hamburg lease end?").result
    assert result.status == "failed" and "Hamburg" in result.answer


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


def test_a_total_for_a_year_that_the_data_does_not_cover_is_not_zero(guided, files):
    files({"sales.csv": "date,amount\n2023-01-05,1\n2024-02-01,2\n"})
    result = guided("What were the total sales in 2021?").result
    assert result.status == "failed" and "only for 2023 to 2024" in result.answer


def test_a_column_that_no_file_has_the_data_for_is_not_made_up(guided, files):
    files({"team.csv": "name,role\nAda,dev\nBo,ops\n"})
    result = guided("Add everyone's phone number to team.csv", '{"column": "none"}').result
    assert (result.status, result.changes) == ("failed", []) and "no column for the phone number" in result.answer


def test_nothing_is_restored_from_no_backup(guided, files):
    files({"team.csv": "name,role\nAda,dev\n"})
    assert "no backup" in guided("Restore the rows that I deleted from team.csv").result.answer
