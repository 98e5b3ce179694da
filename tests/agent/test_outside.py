import pytest

from offline_agent.agent.relevance import for_prompt, relevant
from offline_agent.commands import Finish, GiveUp, Shell, WriteFile
from offline_agent.commands.functions import from_function
from offline_agent.commands.own import declare
from tests.scripted import Body, accepts

STOCK = '{"command": "stock_level", "sku": "A-100"}'
TICKET = '{"command": "create_ticket", "title": "printer"}'
MANY = [
    declare(name, about, {}, None)
    for name, about in {
        "stock_level": "How many units of a product are in the warehouse",
        "desk.getTicket": "Read one help-desk ticket",
        "desk.create_ticket": "Open a new help-desk ticket",
        "weather": "The forecast for a city",
        "list_files_on_share": "List the files in a folder of the network share",
        **{f"sensor{n}": f"Reading of probe{n}" for n in range(50)},
    }.items()
]


@pytest.fixture
def called():
    return []


@pytest.fixture
def own(run, called):
    def stock_level(sku: str) -> int:
        """How many units of a product are in the warehouse."""
        called.append(sku)
        return {"A-100": 42}[sku]

    def create_ticket(title: str) -> str:
        """Open a help-desk ticket."""
        called.append(title)
        return "Opened 118."

    def close_ticket(number: int) -> None:
        """Close a help-desk ticket."""
        called.append(number)

    commands = tuple(map(from_function, (stock_level, create_ticket, close_ticket)))
    return lambda *given, **options: run(
        *given, **{"loop": "guided", "approve": "none", "commands": commands} | options
    )


@pytest.mark.parametrize(
    ("task", "names"),
    [
        ("What is the stock of A-100?", ["stock_level"]),
        ("How many units of A-100 does the warehouse hold?", ["stock_level"]),
        ("Create a ticket about the printer", ["desk.create_ticket", "desk.getTicket"]),
        ("Use the sensor7 command", ["sensor7"]),
        ("Sort stock.csv by product", []),
        ("List the files in each folder", []),
    ],
)
def test_of_many_commands_only_those_that_bear_on_the_task_are_offered(task, names):
    assert [command.name for command in for_prompt(MANY, task)] == names


def test_no_more_than_a_few_are_offered_and_a_named_one_is_first():
    task = "weather, stock, tickets, the network share, sensor1 and getTicket"
    assert len(relevant(MANY, task)) == 4 and relevant(MANY, task)[0].name == "desk.getTicket"


def test_a_small_model_decides_among_only_the_relevant_commands(own, called):
    ran = own("What is the stock of A-100?", STOCK, Finish(answer="42 units"))
    assert (ran.result.answer, ran.commands, called) == ("42 units", ["stock_level", "finish"], ["A-100"])
    first, second = ran.model.requests
    assert "ticket" not in str(first) and "python" not in str(first)
    assert not accepts(first.grammar, '{"command": "finish", "answer": "7"}') and not accepts(second.grammar, STOCK)


def test_a_misreported_answer_gives_way_to_the_output(own):
    assert own("What is the stock of A-100?", STOCK, Finish(answer="24 units")).result.answer == "42"


def test_work_outside_needs_no_change_in_the_folder(own, called):
    for loop in ("guided", "open"):
        ran = own("Create a ticket for the printer", TICKET, Finish(answer="Opened 118."), loop=loop)
        assert (ran.result.status, ran.result.answer) == ("done", "Opened 118.")
    assert called == ["printer"] * 2


def test_once_the_task_is_done_no_related_command_is_left_to_call(own, called):
    ran = own("Create a ticket for the printer", TICKET, '{"command": "close_ticket", "number": 118}')
    assert "close_ticket" in ran.model.requests[0].grammar and called == ["printer"]


def test_a_second_command_that_the_task_calls_for_stays_on_offer(own, called):
    assert own("Create a ticket with the stock of A-100", STOCK, TICKET).result.answer == "42\nOpened 118."


def test_attempts_on_the_files_get_the_result_and_never_the_command(own, called, files, folder):
    files({"unrelated.csv": "a,b\n1,2\n"})
    ran = own("Write the stock of A-100 to count.txt", STOCK, *[Body("open('count.txt', 'w').write('42')")] * 4)
    assert (folder / "count.txt").read_text() == "42" and called == ["A-100"]
    for request in ran.model.requests[1:]:
        assert "unrelated" not in request.grammar
        assert "gave: 42" in request.messages[1].text and "stock_level" not in request.grammar


def test_a_question_about_a_named_file_is_not_led_astray(own, files, called):
    files({"notes.txt": "The stock is kept in Oslo.\n"})
    ran = own("Where does notes.txt say the stock is?", Finish(answer="Oslo"), effort="low")
    assert "stock_level" not in str(ran.model.requests) and not called


def test_with_nobody_to_ask_nothing_is_called(own, called):
    ran = own("What is the stock of A-100?", STOCK, approve="risky")
    assert ran.result.status == "failed" and "--approve" in ran.result.answer and not called


def test_a_failed_call_is_not_made_again(own, called):
    wrong = STOCK.replace("A-100", "Z")
    ran = own("What is the stock of Z?", wrong, wrong)
    assert ran.result.status == "failed" and "KeyError" in ran.result.answer and called == ["Z"]


def test_the_open_loop_never_repeats_a_call_whatever_becomes_of_the_files(own, called):
    write, fail = WriteFile(path="a", content="a\n"), Shell(line="false")
    ran = own("Work on the ticket", TICKET, write, TICKET, fail, TICKET, GiveUp(reason="no"), loop="open")
    assert called == ["printer"] and "Opened 118." in ran.told(3)


def test_the_fixed_prompt_has_no_line_for_what_cannot_be_used(run):
    system = run("work", GiveUp(reason="no")).model.requests[0].messages[0].text
    assert not any(name in system for name in ("ask_user", "remember", "recall", "script("))
