// The box that a goal is typed in. What is typed outlasts a reload.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { field, tick } from "./controls.js";
import { action } from "./feedback.js";

export function composer({ draft, label, placeholder, button, send, compact = false }) {
  const key = `goal ${draft}`;
  const typed = () => ({ goal: text.value, check: check.value, ask_each: askEach.control.checked });
  const keep = () => (text.value ? localStorage.setItem(key, JSON.stringify(typed())) : localStorage.removeItem(key));
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const kept = JSON.parse(localStorage.getItem(key)) ?? { goal: "", check: "", ask_each: false };
  const text = h("textarea", {
    "aria-label": label,
    placeholder,
    rows: compact ? 1 : 3,
    autofocus: !compact,
    value: kept.goal,
    onkeydown,
  });
  const check = h("input.mono", { placeholder: "pytest -q", spellcheck: false, value: kept.check });
  const askEach = tick("Ask me before each step", { checked: kept.ask_each });
  const hint = "For programmers: a command that must succeed for the goal to count as done.";
  const expanded = Boolean(kept.check || kept.ask_each);
  const options = h(".options.stack", { hidden: !expanded }, askEach, field("Check", check, hint));
  const toggle = (event) => event.currentTarget.setAttribute("aria-expanded", !options.toggleAttribute("hidden"));
  const problem = h(".problem");
  const onsubmit = action(async () => {
    if (!text.value.trim()) return text.focus();
    await send(typed());
    text.value = "";
    keep();
  }, problem);
  const buttons = h(
    ".row.buttons",
    h("button.quiet", { type: "button", "aria-expanded": expanded, onclick: toggle }, icon("setup"), "Options"),
    h("button.primary", button, icon("arrow")),
  );
  const form = h("form.composer", { class: compact && "compact", onsubmit, oninput: keep }, text, buttons, options, problem);
  form.suggest = (words) => {
    text.value = words;
    keep();
    text.focus();
  };
  return form;
}
