"""The kinds of work. Each is one file here, which says when it fits, what the model writes, and how that is run."""

import importlib
import pkgutil

from offline_agent.agent.actions._base import ACTIONS, Action, Attempt
from offline_agent.agent.context import Brief, Context

__all__ = ["Action", "Attempt", "actions_for"]


def actions_for(context: Context, brief: Brief) -> list[Action]:
    """Those that fit the contract best, in the order in which they take turns."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    fits = {kind: kind.fit(context, brief) for kind in ACTIONS}
    best = [kind for kind, fit in fits.items() if fit == max(fits.values())]
    return sorted((kind(context, brief) for kind in best), key=lambda one: (one.turn, type(one).__name__))
