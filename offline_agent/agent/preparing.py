"""What `setup` and the installer of a bundle do for a model once, so that no task has to."""

from collections.abc import Callable

from offline_agent import catalog
from offline_agent.agent import prompts
from offline_agent.engine import EngineSettings, Message, Request, load_model, speed, tuning
from offline_agent.engine.fit import fit
from offline_agent.errors import UserError


def prepare(name: str, say: Callable[[str], None]) -> str:
    """Gives a warning if that could not be done, as when memory is short just now."""
    try:
        _time_and_read(name, say)
    except UserError as error:
        return f"The first task will take longer. {error}"
    return ""


def _time_and_read(name: str, say: Callable[[str], None]) -> None:
    file = catalog.resolve(name)
    if not tuning.best(file, one_task=True) and not (chosen := fit(file, EngineSettings())).gpu_layers:
        say("Timing the ways to run the model on this machine.")
        speed.tune(file, chosen)
    say("Letting the model read its worked examples. The first time, this can take 15 minutes on a CPU.")
    with load_model(name, EngineSettings()) as model:
        for system in prompts.with_examples() if model.profile.examples else []:
            messages = system, Message("user", ".")
            if model.count_tokens(messages) < model.context:
                model.complete(Request(messages, "start: /[a-z]/", max_tokens=1), lambda _: None)
