"""Giving goals, and steering them while they wait or run."""

from typing import Any

from offline_agent import __version__
from offline_agent.api import Approval
from offline_agent.commands import outline
from offline_agent.engine import is_server
from offline_agent.errors import UserError
from offline_agent.runs.store import RunStore
from offline_agent.web.desk import Desk
from offline_agent.web.tickets import Ticket, Wish
from offline_agent.web.wording import explained

_WRITING_SHOWN = 6000  # the page must see how a decision starts, to pick its sentences out of the JSON


def state(desk: Desk) -> dict[str, Any]:
    """What every tab asks for, over and over."""
    return {
        "version": __version__,
        "remote": is_server(desk.settings.model),
        "folder": next(iter(desk.folders), None),
        "tickets": [_shown(ticket) for ticket in desk.tickets.all()],
        "errands": desk.errands.latest,
    }


def start(desk: Desk, folder: str, goal: str, check: str = "", ask_each: bool = False) -> str:
    desk.chosen(folder)
    wish = Wish(kind="goal", folder=folder, text=_stated(goal), check=check.strip() or None, ask_each=ask_each)
    return desk.tickets.add(wish).id


def follow_up(desk: Desk, run: str, goal: str, check: str = "", ask_each: bool = False) -> str:
    started = RunStore().find(run).started()
    desk.chosen(started.workspace)
    options = {"check": check.strip() or None, "ask_each": ask_each}
    wish = Wish(kind="follow_up", folder=started.workspace, text=_stated(goal), run=started.run_id, **options)
    return desk.tickets.add(wish).id


def resume(desk: Desk, run: str) -> str:
    history = RunStore().find(run).history()
    started, goal = history.started, history.goals[-1] if history.goals else "A replay"
    desk.chosen(started.workspace)
    return desk.tickets.add(Wish(kind="resume", folder=started.workspace, text=goal, run=started.run_id)).id


def retry(desk: Desk, ticket: str) -> str:
    again = desk.tickets.add(desk.tickets.get(ticket).wish)
    desk.tickets.dismiss(ticket)
    return again.id


def cancel(desk: Desk, ticket: str) -> None:
    desk.tickets.cancel(ticket)


def dismiss(desk: Desk, ticket: str) -> None:
    desk.tickets.dismiss(ticket)


def correct(desk: Desk, ticket: str, words: str) -> None:
    desk.tickets.get(ticket).live.correct(words)


def take(desk: Desk, ticket: str) -> None:
    desk.tickets.get(ticket).live.take()


def approve(desk: Desk, ticket: str, id: int) -> None:
    desk.tickets.get(ticket).live.approve(id)


def refuse(desk: Desk, ticket: str, id: int, advice: str = "") -> None:
    desk.tickets.get(ticket).live.refuse(id, advice)


def answer(desk: Desk, ticket: str, id: int, text: str) -> None:
    desk.tickets.get(ticket).live.answer(id, text)


def _stated(goal: str) -> str:
    if not goal.strip():
        raise UserError("The goal is empty: say what to do.")
    return goal.strip()


def _shown(ticket: Ticket) -> dict[str, Any]:
    live, pending = ticket.live, ticket.live.pending
    request = pending and vars(pending) | (
        {"command": outline(pending.command)} if isinstance(pending, Approval) else {}
    )
    return ticket.wish.model_dump(include={"kind", "folder", "text", "by_watch"}) | {
        "id": ticket.id,
        "state": live.state,
        "run": live.run_id,
        "began": ticket.began,
        "cancelled": live.cancelled,
        "pending": request,
        "writing": live.writing[-_WRITING_SHOWN:],
        "proposal": live.proposal and live.proposal.model_dump(include={"answer", "changes"}),
        "correction": live.correction,
        "blocks": ticket.blocks,
        "error": explained(live.error) if live.error else "",
    }
