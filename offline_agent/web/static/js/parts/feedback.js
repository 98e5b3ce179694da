// Telling the user how things stand: notices, toasts, and empty, busy and failed states.

import { fill, h } from "../dom.js";
import { prose } from "../format.js";
import { icon } from "../icons.js";

const TOAST_MS = 5000;
const ICONS = { good: "check", info: "info", warn: "alert", bad: "alert" };

export const spinner = () => h("span.spinner", { "aria-hidden": "true" });
export const busy = (text) => h(".busy", { role: "status" }, spinner(), text);
export const badge = (tone, ...text) => h(`span.badge.${tone}`, text);

export function notice(tone, message, ...actions) {
  const text = h(".grow", typeof message === "string" ? prose(message) : message);
  return h(`.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, icon(ICONS[tone]), text, actions);
}

export const empty = (picture, title, hint, ...actions) =>
  h(".empty", h(".medal", icon(picture)), h("h3", title), h("p", hint), actions);

export function toast(message, tone = "good") {
  const close = { "aria-label": "Close this message", onclick: () => shown.remove() };
  const shown = notice(tone, message, tone !== "good" && h("button.quiet.square", close, icon("close")));
  fill(document.getElementById("toasts"), shown);
  setTimeout(() => shown.remove(), tone === "good" ? TOAST_MS : 3 * TOAST_MS);
}

/** A handler that cannot run twice at once, and shows its failure: in `problem` if given, else as a toast. */
export function action(work, problem) {
  let running = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (running) return;
    const control = event?.submitter ?? event?.currentTarget;
    running = true;
    control?.setAttribute("aria-busy", "true");
    problem?.replaceChildren();
    try {
      await work(event);
    } catch (error) {
      if (problem) fill(problem, notice("bad", error.message));
      else toast(error.message, "bad");
    }
    running = false;
    control?.removeAttribute("aria-busy");
  };
}

const latest = new WeakMap();

/** Fill an element with what `make` resolves to. A slow answer never replaces a newer one. */
export function load(element, make, waiting = "Loading") {
  const turn = Symbol();
  latest.set(element, turn);
  if (!element.hasChildNodes()) fill(element, busy(waiting));
  element.classList.add("loading");
  const again = () => h("button", { onclick: () => load(fill(element), make, waiting) }, "Try again");
  make()
    .catch((error) => h(".padded", notice("bad", error.message, again())))
    .then((content) => latest.get(element) === turn && fill(element, content).classList.remove("loading"));
  return element;
}

export function progress({ stage, done, total }, amount) {
  const bar = h("progress", { "aria-label": stage, ...(total ? { max: total, value: done } : {}) });
  const figures = total > 0 && h("span.muted", `${amount(done)} of ${amount(total)}`);
  return h(".stack.tight", h(".row", h("span.grow", stage), figures), bar);
}
