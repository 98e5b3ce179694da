"""The answer that ends a run. It is what was printed or read, or the changes as the diff tells them."""

from offline_agent import review
from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Context
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.runtime.progress import Progress
from offline_agent.agent.verify import compared
from offline_agent.commands import Finish, Offer

_SPARE_TOKENS = 40


def finish(context: Context, progress: Progress) -> Ending:
    steps = context.steps
    answer = "\n".join(filter(None, progress.answers))
    if not answer:
        unchanged = steps.checkpoint == steps.origin
        answer = prompts.render("already_so") if unchanged else review.summary(compared(context, steps.origin))
        answer = _translated(context, answer, progress.tasks[0].language)
    if not steps.has_finished:
        steps.run(Finish(answer=answer))
    return Ending("done", answer, "agreed" if progress.agreed else "none")


def _translated(context: Context, text: str, language: str) -> str:
    """A small model misreports, so its translation is taken only if it has every figure and file name."""
    max_tokens = _SPARE_TOKENS + len(text) // 2
    if language == "English" or context.meter.tokens_left < max_tokens or context.meter.share_left < 0.1:
        return text
    messages = context.opening("translate", max_tokens, system="brief", text=text, language=language)
    reply = context.decider.ask("translation", messages, [Offer(Finish)], max_tokens=max_tokens).decision
    exact = [token for token in paths.tokens(text) if not token.isalpha()]
    return reply.answer if reply and reply.answer and all(token in reply.answer for token in exact) else text
