"""`offline-agent config`."""

import json
from dataclasses import asdict

from offline_agent.cli import options, terminal
from offline_agent.cli.jobs import DEFAULT_STEPS, JobOptions, ModelOptions


def config(as_json: options.AsJson = False) -> None:
    """Show each setting, and whether it comes from the environment, the config file or the default."""
    from offline_agent.catalog import DEFAULT_MODEL
    from offline_agent.config import OPTIONS, load
    from offline_agent.folders import home_dir, models_dir

    loaded = load()
    usual = asdict(JobOptions()) | asdict(ModelOptions())
    usual |= {"model": DEFAULT_MODEL, "max_steps": DEFAULT_STEPS, "approve": "risky", "apply": "ask"}
    given = {
        **loaded.options,
        "commands": loaded.commands,
        "mcp": list(loaded.mcp),
    }  # a server's table may hold secrets
    settings = {
        key: {"value": given.get(key, usual.get(key)), "source": loaded.sources.get(key, "default")}
        for key in (*OPTIONS, "commands", "mcp")
    }
    places = {"file": str(loaded.path), "home": str(home_dir()), "models": str(models_dir())}
    if as_json:
        terminal.print_json({"version": 1, **places, "settings": settings})
        return
    for key, setting in settings.items():
        value = "not set" if setting["value"] in (None, []) else json.dumps(setting["value"], ensure_ascii=False)
        style = "dim" if setting["source"] == "default" else "bold"
        terminal.out.print(terminal.plain(f"{key:<18}{value:<20} {setting['source']}", style))
    terminal.say(f"The config file is {loaded.path}{'' if loaded.path.exists() else ', which does not exist yet'}.")
    terminal.say(f"Runs are kept in {places['home']}, and models in {places['models']}.")
