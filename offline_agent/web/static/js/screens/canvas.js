// Drawing a recipe. The draft is its TOML text; the board and the inspector are two views of that.

import { call } from "../api.js";
import { board } from "../canvas/board.js";
import { Draft } from "../canvas/draft.js";
import { inspector } from "../canvas/inspector.js";
import { fill, h, redraw } from "../dom.js";
import { count, recipeName } from "../format.js";
import { icon } from "../icons.js";
import { iconButton, segments } from "../parts/controls.js";
import { confirmDialog, formDialog } from "../parts/dialog.js";
import { action, badge, load, notice, toast } from "../parts/feedback.js";
import { changeFolder } from "../parts/folder-picker.js";
import { failure, livePanel } from "../parts/live.js";
import { parameterFields } from "../parts/recipe-form.js";
import { isActive, refresh, store, subscribe } from "../store.js";

export const canvasScreen = (signal, name) =>
  load(h(".canvas-page"), async () => editor(await Draft.open(name), signal));

function editor(draft, signal) {
  const nameKey = `name ${draft.name}`;
  const name = h("input.title", {
    "aria-label": "Name of the recipe",
    placeholder: "Name this recipe",
    value: (draft.isChanged && localStorage.getItem(nameKey)) || draft.name,
    oninput: () => localStorage.setItem(nameKey, name.value),
    spellcheck: false,
  });
  const [state, strip, body] = [h(".row"), h(".run-strip"), h(".canvas-body")];
  const [drawing, side] = [board(draft), inspector(draft)];
  const text = h("textarea.source.mono", {
    "aria-label": "The recipe as TOML",
    spellcheck: false,
    oninput: () => draft.retype(text.value),
  });
  const listed = h(".stack.padded.side");
  const view = (which) => fill(body, which === "toml" ? [text, listed] : [drawing, side]);
  const runKey = `canvas run ${draft.name}`;

  const save = action(async () => {
    if (!name.value.trim()) {
      name.focus();
      throw new Error("Give the recipe a name first.");
    }
    name.value = recipeName(name.value);
    await draft.save(name.value);
    localStorage.removeItem(nameKey);
    toast("Saved.");
    location.replace(`#/canvas/${encodeURIComponent(name.value)}`);
  });

  const run = action(async () => {
    await draft.requireSound();
    if (!store.folder) return changeFolder();
    const { fields, values } = parameterFields(draft.table.parameters ?? {});
    const start = async () => {
      const title = recipeName(name.value) || "draft";
      const args = { folder: store.folder, name: title, text: draft.text, parameters: values() };
      sessionStorage.setItem(runKey, await call("recipes/run", args));
      await refresh();
    };
    return Object.keys(values()).length ? formDialog("Try the recipe", fields, "Run", start) : start();
  });

  const discard = () =>
    confirmDialog("Discard your edits?", "The recipe goes back to how it is saved.", "Discard", () => draft.discard());
  const undo = iconButton("undo", "Undo the last edit", () => draft.undo());

  draft.listen(() => {
    if (document.activeElement !== text) text.value = draft.text;
    undo.disabled = !draft.canUndo;
    const wrong = draft.isBlank ? [] : draft.mistakes;
    redraw(state, [wrong.length, draft.isChanged], () => [
      wrong.length > 0 && badge("bad", count(wrong.length, "mistake")),
      draft.isChanged && [badge("warn", "Not saved"), h("button.quiet", { onclick: discard }, "Discard")],
    ]);
    const told = ({ place, message }) => notice("bad", `${place.join(".")}${place.length ? ": " : ""}${message}`);
    redraw(listed, wrong, () =>
      wrong.length
        ? wrong.map(told)
        : h("p.muted", "This is the file that is saved. Comments, and keys that the canvas does not show, are kept."),
    );
  });

  let panel;
  subscribe(() => {
    const ticket = store.tickets.find((one) => one.id === sessionStorage.getItem(runKey));
    draft.showRun(ticket);
    redraw(
      strip,
      ticket && [ticket.id, isActive(ticket)],
      () => ticket && (isActive(ticket) ? (panel = livePanel(ticket.id)) : outcome(ticket)),
    );
    if (ticket && isActive(ticket)) panel.update(ticket);
  }, signal);

  view(draft.table ? "canvas" : "toml");
  const bar = h(
    "header.canvas-bar",
    h("a.button.quiet.square", { href: "#/recipes", "aria-label": "All recipes" }, icon("left")),
    name,
    state,
    h("span.grow"),
    undo,
    segments(
      "View",
      [
        ["canvas", "Canvas"],
        ["toml", "TOML"],
      ],
      draft.table ? "canvas" : "toml",
      view,
    ),
    h("button", { onclick: run }, icon("play"), "Run"),
    h("button.primary", { onclick: save }, "Save"),
  );
  return [h("h1.unseen", "Recipe canvas"), bar, body, strip];
}

function outcome(ticket) {
  if (ticket.error) return failure(ticket);
  const failed = Object.entries(ticket.blocks).find(([, block]) => block.state === "failed");
  const words = failed
    ? `The step ${failed[0]} failed. Select it to see why.`
    : "The run has ended. Nothing in your folder has changed.";
  return notice(failed ? "bad" : "info", words, h("a.button", { href: `#/run/${ticket.run}` }, "Review the result"));
}
