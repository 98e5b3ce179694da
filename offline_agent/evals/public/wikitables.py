"""WikiTableQuestions: a question about one untidy table."""

from pathlib import Path

from pydantic import BaseModel, Field

from offline_agent.evals.public.lines import held_out, read_lines
from offline_agent.evals.task import Task

OTHER_WORDS = 14


class _TableQuestion(BaseModel):
    question: str
    answers: list[str] = Field(min_length=1)
    table_csv: str


def read(path: Path) -> list[Task]:
    questions = read_lines(path, _TableQuestion)
    unread = held_out([question.table_csv for question in questions])
    return [
        Task(
            id=f"wikitables-{number}",
            kind="table-question",
            goals=(question.question,),
            held_out=question.table_csv in unread,
            files={"table.csv": question.table_csv},
            judge=f"holds(answer, {question.answers!r}, {OTHER_WORDS})",
            solution=f"print({', '.join(question.answers)!r})",
        )
        for number, question in enumerate(questions, 1)
    ]
