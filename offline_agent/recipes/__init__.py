"""Work that is written down once and repeated: saved from a run or written by hand, mostly without a model."""

from offline_agent.recipes.loading import RecipeFile, load_recipe
from offline_agent.recipes.running import run_recipe

__all__ = ["RecipeFile", "load_recipe", "run_recipe"]
