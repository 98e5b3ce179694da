import pytest

from offline_agent.agent import Budget, Person
from offline_agent.runs.events import Proposed
from tests.agent.sales import ASKED, SALES, SQL_SUM, SUM, TOTAL
from tests.scripted import CUT_OFF, Body, read_as

NORTH = "Save the North rows of sales.csv as north.csv", read_as(reads=["sales.csv"], makes=["north.csv"])
SAVE_NORTH = "df[df.shop == 'North'].to_csv('north.csv', index=False)"


@pytest.fixture(autouse=True)
def sales(files):
    files({"sales.csv": SALES, "other.csv": "a,b\n1,2\n"})


def test_two_ways_to_one_answer_are_evidence_and_the_answer_is_the_output(guided):
    ran = guided(TOTAL, ASKED, SQL_SUM, SUM)
    assert (ran.result.status, ran.result.evidence, ran.result.answer) == ("done", "agreed", "1003.75")
    assert '"shop": one of "North", "South"' in ran.told(0) and "other.csv" not in ran.told(0)
    assert ran.result.understood == "Sum the amount."


def test_the_first_result_can_be_taken_before_another_attempt_confirms_it(guided, folder):
    class Impatient(Person):
        is_there, proposed = True, None

        def show(self, event):
            self.proposed = event if isinstance(event, Proposed) else self.proposed

        def takes_result(self):
            return True

    person = Impatient()
    result = guided(*NORTH, Body("SELECT * FROM sales WHERE shop = 'North'"), Body("1 / 0"), person=person).result
    assert (result.status, result.evidence, result.applied) == ("done", "none", True)
    assert "north.csv" in person.proposed.changes and "North" in (folder / "north.csv").read_text()


def test_two_replies_that_run_on_end_the_search(guided):
    result = guided(*NORTH, CUT_OFF, CUT_OFF).result
    assert result.status == "failed" and "too long" in result.answer


def test_new_prose_that_runs_on_is_kept_as_far_as_it_came(guided, folder):
    ran = guided("Write ideas.txt", read_as(makes=["ideas.txt"]), Body("Bake.\n\nSell.\nSell.\n" + "and so on " * 900))
    assert (folder / "ideas.txt").read_text() == "Bake.\n\nSell.\n" and "cut short" in ran.notes


def test_a_figure_that_only_one_attempt_gave_is_not_passed_off_as_confirmed(guided):
    reading = read_as(reads=["sales.csv"], answer="name")
    ran = guided("Which shop is first?", reading, Body("SELECT shop, 77 FROM sales LIMIT 1"), Body("print(df.shop[0])"))
    assert "77" in ran.result.answer and "confirmed only this much" in ran.notes


def test_a_script_that_needs_the_network_ends_the_run_before_a_value_is_made_up(guided):
    fetch = Body("import urllib.error\nraise urllib.error.URLError('no route')")
    result = guided("Add the amount in dollars", read_as(edits=["sales.csv"]), fetch).result
    assert (result.status, result.changes) == ("failed", []) and "internet" in result.answer


def test_the_mean_of_an_id_does_not_stand_in_for_a_column_that_is_missing(guided, files):
    files({"staff.csv": "id,name\n1,Ann\n2,Bob\n"})
    asked, query = read_as(reads=["staff.csv"], answer="number"), Body('SELECT AVG("id") FROM staff')
    result = guided("Mean age?", asked, query).result
    assert result.status == "failed" and "name the column" in result.answer
    assert guided("Mean id?", asked, query, effort="low").result.answer == "1.5"


def test_the_majority_wins(guided):
    result = guided(TOTAL, ASKED, Body("SELECT MAX(amount) FROM sales"), SUM, SQL_SUM).result
    assert (result.answer, result.evidence) == ("1003.75", "agreed")


def test_attempts_that_come_to_the_same_command_have_not_checked_each_other(guided):
    crash = Body("print(1 / 0)")
    result = guided(TOTAL, ASKED, SQL_SUM, crash, SQL_SUM).result
    assert (result.answer, result.evidence) == ("1003.75", "none")


def test_a_name_that_is_read_off_the_table_decides_between_a_query_and_a_script(guided):
    asked = read_as(reads=["sales.csv"], answer="name")
    ways = Body("SELECT 'East'"), Body("print('West')"), '{"seen": "South has 2,25.", "answer": "South"}'
    result = guided("Which shop sold least?", asked, *ways).result
    assert (result.answer, result.evidence) == ("South", "none")


def test_two_attempts_that_give_back_the_questions_own_value_are_no_evidence(guided):
    asked = read_as(reads=["sales.csv"], answer="name")
    query = Body("SELECT DISTINCT shop FROM sales WHERE shop = 'North'")
    script, off = Body("print(df.shop[df.shop == 'North'].iloc[0])"), '{"seen": "Then South.", "answer": "South"}'
    later = Body("SELECT DISTINCT shop FROM sales WHERE shop != 'North'")
    ran = guided("Which shop follows north?", asked, query, script, off, later, Body("print(df.shop.max())"))
    assert ran.result.answer == "South" and "It only gave back North" in ran.told(-1)


def test_one_of_the_questions_two_values_can_be_the_answer(guided):
    asked = read_as(reads=["sales.csv"], answer="name")
    query = Body("SELECT shop FROM sales WHERE shop IN ('North', 'South') ORDER BY amount LIMIT 1")
    script = Body("print(df[df.shop.isin(['North', 'South'])].sort_values('amount').shop.iloc[0])")
    result = guided("Which sold less, North or South?", asked, query, script).result
    assert (result.answer, result.evidence) == ("North", "agreed")


def test_a_figure_that_is_read_off_the_table_only_backs_a_computed_one(guided):
    wrong, off = Body("SELECT MAX(amount) FROM sales"), '{{"seen": "Three rows.", "answer": "{}"}}'
    assert guided(TOTAL, ASKED, wrong, SUM, off.format(1003.75)).result.answer == "1003.75"
    assert guided(TOTAL, ASKED, SQL_SUM, Body("1 / 0"), off.format(7), Body("SELECT x")).result.answer == "1003.75"


def test_new_files_that_are_all_alike_lose_to_those_that_differ(guided, folder):
    split = "for shop, rows in df.groupby('shop'):\n    {}.to_csv(f'{{shop}}.csv', index=False)"
    reading = read_as(reads=["sales.csv"], makes=["*.csv"])
    guided("A file for each shop", reading, Body(split.format("df")), Body(split.format("rows")), effort="low")
    assert "North" not in (folder / "South.csv").read_text()


def test_attempts_that_share_a_guess_of_the_reader_are_no_evidence(guided, files):
    files({"sales.csv": "shop,amount\nNorth,1\nSouth,2\nEast,OVRFLW\nWest,4\nMid,5\nTop,6\n"})
    result = guided(TOTAL, ASKED, SQL_SUM, SUM).result
    assert (float(result.answer), result.evidence) == (18, "none")


def test_a_crash_is_shown_to_the_model_once_and_then_the_context_is_clean(guided):
    ran = guided(TOTAL, ASKED, Body("SELECT price FROM sales"), Body("SELECT cost FROM sales"), SUM, effort="low")
    assert "no such column: price" in ran.told(1)
    assert len(ran.model.requests[2].messages) == 2 and "no such column" not in ran.told(2)
    assert ran.result.answer == "1003.75"


def test_attempts_start_from_the_same_files_and_only_the_kept_one_is_left(guided, folder):
    south, north = (Body(f"SELECT * FROM sales WHERE shop = '{shop}'") for shop in ("South", "North"))
    ran = guided(*NORTH, south, Body(SAVE_NORTH), north)
    assert ran.result.evidence == "agreed" and ran.result.answer.startswith("Added north.csv")
    assert "South" not in (folder / "north.csv").read_text()


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        (SAVE_NORTH.replace("north.csv", "n.csv"), "n.csv was not asked for"),
        (SAVE_NORTH.replace("'North'", "'north'"), "has no data"),
        (SAVE_NORTH + "\nopen('other.csv', 'a').write('3,4')", "other.csv must not change"),
        (SAVE_NORTH + "\nos.remove('other.csv')", "other.csv would be lost"),
    ],
)
def test_a_result_that_the_contract_has_no_room_for_is_thrown_away(guided, files, script, fault):
    files({"sales.csv": "shop,amount\nNorth,1\nSouth,2\n"})
    result = guided(*NORTH, Body(script), without={"attempts", "tables"}).result
    assert (result.status, result.changes) == ("failed", []) and fault in result.answer


def test_a_question_changes_no_file(guided):
    result = guided(TOTAL, ASKED, Body("df.to_csv('sales.csv')\nprint(1)"), without={"attempts", "tables"}).result
    assert (result.status, result.changes) == ("failed", []) and "This is a question" in result.answer


def test_a_result_in_hand_is_not_lost_to_the_budget(guided):
    result = guided(TOTAL, ASKED, SQL_SUM, SUM, budget=Budget(steps=2)).result
    assert (result.status, result.answer) == ("done", "1003.75")


def test_a_missing_library_ends_the_run_early_and_is_named(guided):
    ran = guided(TOTAL, ASKED, *[Body("import seaborn\nprint(1)")] * 20, without={"tables"})
    assert "library seaborn" in ran.result.answer and len(ran.model.requests) <= 4


def test_the_same_error_again_ends_the_run_with_that_cause(guided):
    ran = guided(TOTAL, ASKED, *[Body("print(1 / 0)")] * 20, without={"tables"})
    assert "3 of them" in ran.result.answer and "ZeroDivisionError" in ran.result.answer


@pytest.mark.parametrize(("effort", "status"), [("normal", "failed"), ("high", "done")])
def test_six_replies_that_each_fail_in_a_new_way_end_the_search(guided, effort, status):
    crashes = [Body(f"raise ValueError('{letter}')") for letter in "abcdef"]
    ran = guided(TOTAL, ASKED, *crashes, *[Body("print(1000 + 3.75)")] * 9, without={"tables"}, effort=effort)
    assert ran.result.status == status, ran.result.answer


def test_a_column_that_the_data_lacks_is_named(guided):
    asked = read_as(task="Find the average age.", reads=["sales.csv"], answer="number")
    result = guided("How old on average?", asked, Body("SELECT AVG(age) FROM sales"), Body("print(df['age'].mean())"))
    assert result.result.status == "failed" and 'no column for "age"' in result.result.answer


def test_a_correct_script_runs_as_it_was_written(guided):
    code = "name = 'SCAN_12'\nif name.startswith('SCA'):\n    print(name[4:])"
    ran = guided(TOTAL, ASKED, Body(code), without={"attempts", "tables"})
    assert ran.result.answer == "_12" and code in ran.history.steps[1].command["args"]["code"]


def test_records_in_json_get_a_query_beside_the_script(guided, files):
    files({"log.jsonl": '{"user": "a", "tags": ["x"]}\n{"user": "b", "tags": []}\n' * 9})
    replies = Body("SELECT COUNT(DISTINCT user) FROM log"), Body("print(len({one['user'] for one in data}))")
    ran = guided("How many users?", read_as(reads=["log.jsonl"], answer="number"), *replies)
    assert (ran.result.answer, ran.result.evidence) == ("2", "agreed")
    assert "18 rows" in ran.told(0) and 'data[i]["user"]' in ran.told(1)


def test_a_table_that_does_not_say_is_told_when_no_attempt_found_anything(guided):
    nothing = Body("SELECT 0"), Body("print(0.0)"), '{"seen": "There are no dates.", "answer": null}'
    result = guided(TOTAL, ASKED, *nothing, Body("SELECT 1 - 1"), Body("print(1 - 1)")).result
    assert (result.status, result.answer) == ("failed", "The table does not seem to say. There are no dates.")


def test_a_query_is_shown_the_restatement_beside_the_users_words(guided):
    ran = guided("no idea what we took", ASKED, SQL_SUM, SUM)
    assert "The user says: no idea what we took\nTask: Sum the amount." in ran.told(0)


def test_a_tie_gets_more_attempts_and_then_goes_to_the_one_that_uses_the_users_values(guided, files):
    files({"sales.csv": "shop,amount\n" + "North,1\nSouth,2\n" * 200})
    ways = [Body(f"SELECT {how}(amount) FROM sales") for how in ("SUM", "MAX")]
    right = Body("SELECT SUM(amount) FROM sales WHERE shop = 'South'")
    result = guided("What did South take?", ASKED, ways[0], Body("print(3)"), ways[1], Body("print(4)"), right).result
    assert (result.answer, result.evidence) == ("400", "none")


def test_a_name_beats_a_figure_where_a_name_is_wanted(guided):
    asked = read_as(reads=["sales.csv"], answer="name")
    ran = guided("Who?", asked, Body("SELECT 9"), Body("print('East')"), Body("SELECT 8 + 1"))
    assert ran.result.answer == "East"


def test_a_column_that_several_attempts_need_is_not_made_up_for_by_another(guided):
    needing, other = Body("SELECT SUM(amount - cost) FROM sales"), Body("print(df.amount.sum())")
    result = guided("What is the profit?", ASKED, needing, needing, other, needing, other).result
    assert result.status == "failed" and 'no column for "cost"' in result.answer


@pytest.mark.parametrize(
    ("goal", "said", "price"), [("Dearer", "guessed", "2"), ("Half as dear again", "follows", "3"), ("+50%", "", "3")]
)
def test_a_factor_that_nobody_gave_ends_the_run(guided, files, folder, goal, said, price):
    files({"t.csv": "item,price\nA,2\n"})
    script = Body("df['price'] = df['price'] * 1.5\ndf.to_csv('t.csv', index=False)")
    ran = guided(goal, read_as(edits=["t.csv"]), script, f'{{"number": "{said or "guessed"}"}}')
    assert float((folder / "t.csv").read_text().rpartition(",")[2]) == float(price)
    assert ("the model guessed 1.5" in ran.result.answer) == (said == "guessed")


@pytest.mark.parametrize(("change", "amount"), [("* 0", 0), ("+ 5", 5), ("* 2", 2)])
@pytest.mark.parametrize("said", ["guessed", "follows"])
def test_a_whole_amount_that_nobody_gave_is_taken_back(guided, files, folder, change, amount, said):
    files({"t.csv": (table := "item,price\nA,2\nB,7\n")})
    script = Body(f"df['price'] = df['price'] {change}\ndf.to_csv('t.csv', index=False)")
    ran = guided("Revise the prices", read_as(edits=["t.csv"]), script, f'{{"number": "{said}"}}')
    assert ((folder / "t.csv").read_text() == table) == (said == "guessed")
    assert (f"the model guessed {amount}:" in ran.result.answer) == (said == "guessed")


def test_the_n_of_a_standard_deviation_leaves_out_cells_that_are_no_number(guided, files):
    files({"sales.csv": "shop,amount\nNorth,1\nSouth,2\nEast,OVRFLW\nWest,4\nMid,5\nTop,6\n"})
    query, script = Body("SELECT STDDEV(amount) > 0, COUNT(*) FROM sales"), Body("print(df.amount.count())")
    assert guided(TOTAL, ASKED, query, script, effort="low").result.answer == "5"


def test_a_join_that_gives_back_one_of_its_tables_loses_to_one_that_adds_to_it(guided, files, folder):
    files({"a.csv": "id,n\n1,2\n", "b.csv": "id,town\n1,Ulm\n"})
    reading, joined = read_as(reads=["a.csv", "b.csv"], makes=["c.csv"]), "a.merge(b).to_csv('c.csv', index=False)"
    guided("Both in c.csv", reading, Body("SELECT a.* FROM a JOIN b USING (id)"), Body(joined), effort="low")
    assert "Ulm" in (folder / "c.csv").read_text()


def test_numbers_that_become_zero_by_the_way_are_put_back_whatever_the_model_says(guided, files, folder):
    files({"t.csv": (table := "item,price\nA,2\nB,7\nC,3\n")})
    script = Body("df['price'] = df['price'] * (df['item'] == 'C')\ndf.to_csv('t.csv', index=False)")
    assert guided("Revise the prices", read_as(edits=["t.csv"]), script).result.status == "failed"
    assert (folder / "t.csv").read_text() == table
