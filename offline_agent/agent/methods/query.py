"""An answer or a new table as one SQL query. It goes wrong in other ways than pandas, so agreement means more."""

from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.methods.base import Messages, Trial
from offline_agent.agent.methods.loading import tables
from offline_agent.agent.methods.script import Script
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import Source
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message

_MAX_TOKENS = 200


class Sql(Form):
    name, body = "sql", "query"
    query: str


class Query(Script):
    wins_ties = True

    def __init__(self, agent: Agent, brief: Brief, sources: Sequence[Source]) -> None:
        super().__init__(agent, brief, sources)
        self._about = {
            "tables": tables(sources),
            "output": next(iter(brief.wording.outputs), None),
            "columns": list(brief.wording.columns),
        }

    def request(self, variant: int, lesson: str, room: int) -> str:
        return prompts.render("query", brief=self.brief, sources=self.sources, lesson=lesson, room=room, **self._about)

    def play(self, messages: Messages, variant: int) -> Trial:
        offer = Offer(Sql, language="sql", script=True)
        reply = self.agent.decider.ask(
            "query", messages, [offer], max_tokens=_MAX_TOKENS, sample=variant, together=self.together
        )
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        query = " ".join(line.strip() for line in reply.decision.query.split("\n") if not line.strip().startswith("--"))
        code = prompts.render("run_query", query=query.strip(), database=self.sources[0].path, **self._about)
        return self.run(code, (*messages, Message("assistant", reply.text)))
