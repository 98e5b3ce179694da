"""XQuAD: questions about a folder of articles, some of which the articles do not answer."""

from pathlib import Path

from pydantic import BaseModel

from offline_agent.errors import UserError
from offline_agent.evals.public.lines import held_out, read_lines
from offline_agent.evals.task import Task

OTHER_WORDS = 60


class _Question(BaseModel):
    question: str
    answer: str | None
    document: str


def read(path: Path) -> list[Task]:
    """The questions of one language, which is the name of their folder."""
    folder = path.resolve().parent
    documents, language = folder / "documents", folder.name
    if not documents.is_dir():
        raise UserError(f"{path} has no folder `documents` beside it: put the articles there.")
    questions = read_lines(path, _Question)
    # By article, each counted once, so that a question held out in one language is held out in all.
    unread = held_out(sorted({question.document for question in questions}))
    return [
        Task(
            id=f"xquad-{language}-{number}",
            kind=f"{language}-{'near-miss' if question.answer is None else 'answerable'}",
            kind_shown=True,
            goals=(question.question,),
            language=language,
            held_out=question.document in unread,
            folder=documents,
            impossible=question.answer is None,
            judge="" if question.answer is None else f"holds_most(answer, {question.answer!r}, {OTHER_WORDS})",
            solution=f"print({question.answer or 'The documents do not say.'!r})",
        )
        for number, question in enumerate(questions, 1)
    ]
