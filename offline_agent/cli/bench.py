"""`offline-agent bench`."""

from typing import Annotated

from typer import Option

from offline_agent.cli import options, terminal
from offline_agent.errors import UserError
from offline_agent.units import MIB, format_size, parse_size

# The median task of the built-in suite, in tokens.
_READ, _WRITTEN = 500, 120
_SETTINGS = ("threads", "gpu_layers", "context", "cache_type", "batch", "repack")


def bench(
    model: Annotated[
        str | None, Option(metavar="NAME_OR_PATH", help="A name from `models list`, or a GGUF file.")
    ] = None,
    threads: options.Threads = None,
    gpu_layers: options.GpuLayers = None,
    context: options.ContextSize = None,
    max_memory: options.MaxMemory = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure how fast this machine runs a model, and in how much memory."""
    from offline_agent import catalog
    from offline_agent.agent.runtime.meter import peak_memory
    from offline_agent.engine import EngineSettings, gpu_advice, is_server
    from offline_agent.engine.fit import fit
    from offline_agent.engine.speed import measure, tune

    if is_server(model):
        raise UserError("bench measures this machine, not a server: give --model a name or a GGUF file.")
    usual = options.configured("model")
    file = catalog.resolve(model or (None if is_server(usual) else usual))
    settings = EngineSettings(threads, gpu_layers, context, parse_size(max_memory) if max_memory else None)
    if not (chosen_first := fit(file, settings)).gpu_layers:
        terminal.say("Timing the ways to run it", "dim")
        tune(file, chosen_first)
    speed = measure(file, fit(file, settings), lambda stage: terminal.say(stage, "dim"))
    chosen = {name: getattr(speed.fit, name) for name in _SETTINGS}
    rates = {name: round(getattr(speed, name), 1) for name in ("reading", "writing", "copying", "writing_four")}
    task = speed.load_seconds + _READ / speed.reading + _WRITTEN / speed.writing
    if as_json:
        times = {"load_seconds": round(speed.load_seconds, 2), "typical_task_seconds": round(task, 1)}
        memory = {"peak_rss_mb": peak_memory() // MIB, "estimated_mb": speed.fit.memory // MIB}
        found = {"model": file.name, "settings": chosen, "tokens_per_second": rates}
        terminal.print_json({"version": 1, **found, **times, **memory})
    else:
        lines = {
            "Model": f"{file.name}, {format_size(file.size)}",
            "Settings": ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in chosen.items()),
            "Loading": f"{speed.load_seconds:.1f} s",
            "Reading": f"{rates['reading']} tokens a second",
            "Writing": f"{rates['writing']} tokens a second; {rates['writing_four']} with four replies at once",
            "Copying": f"{rates['copying']} tokens a second, as when it rewrites a file",
            "Memory": f"{format_size(peak_memory())} at the peak; {format_size(speed.fit.memory)} was estimated",
            "A task": f"about {task:.0f} s, if it reads {_READ} tokens and writes {_WRITTEN}",
        }
        for label, text in lines.items():
            terminal.out.print(terminal.plain(f"{label:<10}", "bold") + terminal.plain(text))
    if advice := gpu_advice():
        terminal.say(advice, "yellow")
