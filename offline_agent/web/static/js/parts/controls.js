// Small controls that several screens share.

import { h } from "../dom.js";
import { number } from "../format.js";
import { icon } from "../icons.js";
import { load } from "./feedback.js";

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));
export const tick = (label, attributes) => h("label.tick", h("input", { type: "checkbox", ...attributes }), label);
export const iconButton = (picture, label, onclick, more = {}) =>
  h("button.quiet.square", { type: "button", title: label, "aria-label": label, onclick, ...more }, icon(picture));

/** `options` is a list of [value, label]. */
export const select = (options, value, attributes = {}) =>
  h(
    "select",
    { ...attributes, value },
    options.map(([key, label]) => h("option", { value: key }, label)),
  );

export function segments(label, options, value, choose) {
  const buttons = options.map(([key, text]) => {
    const onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      choose(key);
    };
    const button = h(
      "button",
      { type: "button", "aria-pressed": key === value, "data-key": `${label} ${key}`, onclick },
      text,
    );
    return button;
  });
  return h(".segments", { role: "group", "aria-label": label }, buttons);
}

export const heading = (title, about, ...actions) =>
  h("header.heading", h(".grow", h("h1", title), about && h("p.muted", about)), actions);

export function pager({ total, size }, page, turn, unit = "") {
  const pages = Math.ceil(total / size);
  if (pages < 2) return null;
  const go = (to) => turn(Math.max(0, Math.min(pages - 1, Math.floor(to) || 0)));
  const step = (picture, label, to) =>
    iconButton(picture, label, () => go(to), { "data-key": label, disabled: to < 0 || to >= pages });
  const onchange = (event) => go(event.target.value - 1);
  const jump = h("input", {
    type: "number",
    min: 1,
    max: pages,
    value: page + 1,
    "aria-label": "Page",
    "data-key": "page",
    onchange,
  });
  const range = [...new Set([page * size + 1, Math.min(total, (page + 1) * size)])].map(number).join("–");
  return h(
    ".pager",
    h("span.grow", `${unit} ${range} of ${number(total)}`),
    step("left", "Previous page", page - 1),
    pages > 2 && [jump, `of ${number(pages)}`],
    step("right", "Next page", page + 1),
  );
}

/** A list that the server gives a page at a time, as { items, total, size }. `reload()` stays on the page. */
export function paged(fetchPage, draw, unit, first = 0) {
  const element = h(".paged");
  let current;
  const turn = (wanted) =>
    load(element, async () => {
      const answer = await fetchPage((current = wanted));
      const page = answer.page ?? wanted;
      if (page && !answer.items.length) turn(page - 1);
      return [draw(answer), pager(answer, page, turn, unit)];
    });
  return Object.assign(turn(first), { turn, reload: () => turn(current) });
}
