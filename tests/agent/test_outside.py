import pytest

from offline_agent.agent.outside import on_offer
from offline_agent.commands import Finish, GiveUp, Shell, WriteFile
from offline_agent.commands.functions import from_function
from offline_agent.commands.own import declare
from tests.scripted import Body, accepts, read_as

STOCK = '{"command": "stock_level", "sku": "A-100"}'
TICKET = '{"command": "create_ticket", "title": "printer"}'
ASKED, TO_OPEN = read_as(calls=["stock_level"], answer="number"), read_as(calls=["create_ticket"])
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
    ("task", "first"),
    [
        ("What is the stock of A-100?", "stock_level"),
        ("How many units of A-100 does the warehouse hold?", "stock_level"),
        ("Create a ticket about the printer", "desk.create_ticket"),
        ("weather, stock, tickets, the network share and sensor7", "weather"),
    ],
)
def test_of_many_commands_the_few_that_are_most_like_the_goal_are_offered(task, first):
    offered = on_offer(MANY, task)
    assert offered[0].name == first and len(offered) <= 4


def test_only_the_commands_of_the_contract_can_be_called(own, called):
    ran = own("What is the stock of A-100?", ASKED, STOCK, Finish(answer="42 units"))
    assert (ran.result.answer, ran.commands, called) == ("42 units", ["stock_level", "finish"], ["A-100"])
    first = ran.model.requests[0]
    assert "ticket" not in str(first) and "python" not in str(first)
    assert not accepts(first.grammar, '{"command": "finish", "answer": "7"}')


def test_a_misreported_answer_gives_way_to_the_output(own):
    assert own("What is the stock of A-100?", ASKED, STOCK, Finish(answer="24 units")).result.answer == "42"


def test_work_outside_needs_no_change_in_the_folder(own, called):
    for loop in ("guided", "open"):
        ran = own("Create a ticket for the printer", TO_OPEN, TICKET, Finish(answer="Opened 118."), loop=loop)
        assert (ran.result.status, ran.result.answer) == ("done", "Opened 118.")
    assert called == ["printer"] * 2


def test_attempts_on_the_files_get_the_result_and_never_the_command(own, called, folder):
    reading = read_as(calls=["stock_level"], makes=["count.txt"])
    ran = own("Write the stock of A-100 to count.txt", reading, STOCK, Finish(answer=""), Body("42"))
    assert (folder / "count.txt").read_text() == "42\n" and called == ["A-100"]
    assert "gave: 42" in ran.told(2) and "stock_level" not in ran.model.requests[2].grammar


def test_with_nobody_to_ask_nothing_is_called(own, called):
    ran = own("What is the stock of A-100?", ASKED, STOCK, approve="risky")
    assert ran.result.status == "failed" and "--approve" in ran.result.answer and not called


def test_a_failed_call_is_not_made_again(own, called):
    wrong = STOCK.replace("A-100", "Z")
    ran = own("What is the stock of Z?", ASKED, wrong, wrong)
    assert ran.result.status == "failed" and "KeyError" in ran.result.answer and called == ["Z"]


def test_the_open_loop_never_repeats_a_call_whatever_becomes_of_the_files(own, called):
    write, fail = WriteFile(path="a", content="a\n"), Shell(line="false")
    ran = own("Work on the ticket", TICKET, write, TICKET, fail, TICKET, GiveUp(reason="no"), loop="open")
    assert called == ["printer"] and "Opened 118." in ran.told(3)


def test_the_fixed_prompt_has_no_line_for_what_cannot_be_used(run):
    system = run("work", GiveUp(reason="no")).model.requests[0].messages[0].text
    assert not any(name in system for name in ("ask_user", "script("))
