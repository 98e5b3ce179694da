import pytest

from offline_agent.agent.remembering.experience import DataShape, Procedure, Setting, UnfitError, reuse

TASK = "Total the amount in jan.csv for Oslo in 2023"
SCRIPT = 'df = read_table("jan.csv")\nprint("total", df[(df.city == "Oslo") & (df.year == 2023)].amount.sum())'


def setting(path="jan.csv", form="city,year,amount", told="", labels=("Oslo", "Bern")):
    return Setting(told=told, shapes=[DataShape(paths=[path], form=form)], labels=labels, scripted=True)


def reused(task, now, script=SCRIPT):
    return reuse(TASK, Procedure(setting=setting(), commands=[script]), task, now)


def test_the_same_task_on_another_file_of_that_shape_is_sure():
    found = reused("total the amount in feb.csv for Oslo in 2023.", setting("feb.csv", labels=["Oslo"]))
    assert (found.scripts, found.unsure) == ([SCRIPT.replace("jan", "feb")], "")


def test_other_values_are_put_in_and_make_it_unsure():
    found = reused("Total the amount in jan.csv for Bern in 2024", setting())
    assert found.scripts == [SCRIPT.replace("Oslo", "Bern").replace("2023", "2024")] and found.unsure


def test_a_new_category_makes_it_unsure():
    assert reused(TASK, setting(labels=["Oslo", "OSLO"])).unsure


@pytest.mark.parametrize(
    ("task", "now", "script"),
    [
        (TASK.replace("amount", "year"), setting(), SCRIPT),
        (TASK.replace("Total", "Average"), setting(), SCRIPT),
        (TASK.replace("in 2023", "before 2023"), setting(), SCRIPT),
        (f"{TASK} without refunds", setting(), SCRIPT),
        (TASK.replace("2023", "2024"), setting(), SCRIPT.replace("== 2023", "== 2022 + 1")),
        (TASK, setting(form="town,year,amount"), SCRIPT),
        (TASK, setting(told="another fact"), SCRIPT),
        (TASK.replace("jan", "feb"), setting("feb.csv"), SCRIPT.replace('"jan.csv"', '"jan" + ".csv"')),
        (TASK, setting('x");delete("y.csv'), SCRIPT),
    ],
)
def test_anything_else_is_not_reused(task, now, script):
    with pytest.raises(UnfitError):
        reused(task, now, script)
