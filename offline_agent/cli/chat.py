"""`offline-agent chat`."""

from dataclasses import replace

from offline_agent.cli.jobs import JobOptions, ModelOptions, model_for, own_commands
from offline_agent.cli.options import shared


@shared(JobOptions, ModelOptions)
def chat(given: JobOptions, engine: ModelOptions) -> None:
    """Give one goal after another on a folder, with the model kept loaded.

    Each goal sees what the earlier ones changed, and has the budgets to itself. /help lists /diff, /apply and /undo.
    """
    from offline_agent.cli.conversation import Conversation
    from offline_agent.cli.stored import open_store

    job = engine.added_to(given.job(()))
    store = open_store()
    store.collect_if_due()
    with own_commands() as own, model_for(job, one_task=False) as model:
        Conversation(replace(job, commands=own), model, store, given.as_json).hold()
