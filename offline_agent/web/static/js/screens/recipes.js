// The recipes, and those that run by themselves.

import { call } from "../api.js";
import { h, redraw } from "../dom.js";
import { baseName, count } from "../format.js";
import { icon } from "../icons.js";
import { heading, iconButton } from "../parts/controls.js";
import { confirmDialog } from "../parts/dialog.js";
import { action, badge, load } from "../parts/feedback.js";
import { PERIODS, runRecipeDialog } from "../parts/recipe-form.js";
import { subscribe } from "../store.js";

export function recipesScreen(signal) {
  const [triggers, cards] = [h(""), h(".tiles")];
  const showTriggers = () =>
    call("triggers/active").then(
      (active) => redraw(triggers, active, drawTriggers),
      () => {},
    );
  const showCards = () =>
    load(cards, async () => (await call("recipes/known")).sort((a, b) => a.shipped - b.shipped).map(card));

  function card(recipe) {
    const { name, shipped, problem } = recipe;
    const remove = () =>
      confirmDialog(`Delete ${name}?`, "The recipe's file is removed. Its past runs stay.", "Delete", () =>
        call("recipes/delete", { name }).then(showCards),
      );
    return h(
      "article.card.tile",
      { "aria-label": name },
      h(".row", h("h2.grow.clip", name), !shipped && badge("info", "Yours")),
      h("p.grow.muted.wrapped", problem ?? (recipe.description || "No description.")),
      h(
        ".chips",
        problem
          ? badge("bad", "Has a mistake")
          : [
              badge("plain", count(recipe.steps, "step")),
              badge("plain", recipe.needs_model ? "Uses the model" : "No model needed"),
            ],
      ),
      h(
        ".row",
        h(
          "button",
          { disabled: Boolean(problem), onclick: () => runRecipeDialog(recipe, showTriggers) },
          icon("play"),
          "Run",
        ),
        h("a.button.quiet", { href: `#/canvas/${encodeURIComponent(name)}` }, icon("pencil"), "Edit"),
        h("span.grow"),
        !shipped && iconButton("trash", `Delete ${name}`, remove),
      ),
    );
  }

  function drawTriggers({ watches, schedules }) {
    const line = (picture, one, timing, off, ...more) =>
      h(
        ".line",
        icon(picture),
        h(
          "span.grow",
          h("span.strong", one.name),
          h("small", { title: one.folder }, `${timing}, in ${baseName(one.folder)}`),
          one.problem && h("small.bad-text", one.problem),
        ),
        more,
        h(
          "button",
          { onclick: action(() => call(`triggers/${off}`, { id: one.id }).then(showTriggers)) },
          "Switch off",
        ),
      );
    const lines = [
      ...watches.map((one) =>
        line(
          "eye",
          one,
          "When files arrive",
          "unwatch",
          one.last_run && h("a", { href: `#/run/${one.last_run}` }, "Last run"),
        ),
      ),
      ...schedules.map((one) =>
        line(
          "clock",
          one,
          `${PERIODS[one.every]} at ${one.every === "hour" ? one.at.slice(-3) : one.at}`,
          "unschedule",
        ),
      ),
    ];
    return (
      lines.length > 0 &&
      h("section.card", { "aria-label": "Switched on" }, h("header", h("h2", "Switched on")), h(".list", lines))
    );
  }

  subscribe(showTriggers, signal);
  const create = h("a.button.primary", { href: "#/canvas" }, icon("plus"), "New recipe");
  return h(
    ".page",
    heading("Recipes", "Work that is written down once, and repeated on new files.", create),
    triggers,
    showCards(),
  );
}
