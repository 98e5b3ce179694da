// The box that a goal is typed in. What is typed outlasts a reload.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { field, tick } from "./controls.js";
import { action } from "./feedback.js";

export function composer({ draft, label, placeholder, button, send, compact = false }) {
  const key = `draft ${draft}`;
  const keep = () => (text.value ? localStorage.setItem(key, text.value) : localStorage.removeItem(key));
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const value = localStorage.getItem(key) ?? "";
  const text = h("textarea", {
    "aria-label": label,
    placeholder,
    rows: compact ? 1 : 3,
    autofocus: !compact,
    value,
    oninput: keep,
    onkeydown,
  });
  const check = h("input.mono", { placeholder: "pytest -q", spellcheck: false });
  const askEach = tick("Ask me before each step");
  const hint = "A command that runs in the sandbox. The goal is done only when it succeeds.";
  const options = h(".options.stack", { hidden: true }, field("Check", check, hint), askEach);
  const toggle = (event) => event.currentTarget.setAttribute("aria-expanded", !options.toggleAttribute("hidden"));
  const problem = h(".problem");
  const onsubmit = action(async () => {
    if (!text.value.trim()) return text.focus();
    await send({ goal: text.value, check: check.value, ask_each: askEach.control.checked });
    text.value = "";
    keep();
  }, problem);
  const buttons = h(
    ".row.buttons",
    h("button.quiet", { type: "button", "aria-expanded": false, onclick: toggle }, icon("setup"), "Options"),
    h("button.primary", button, icon("arrow")),
  );
  const form = h("form.composer", { class: compact && "compact", onsubmit }, text, buttons, options, problem);
  form.suggest = (words) => {
    text.value = words;
    keep();
    text.focus();
  };
  return form;
}
