// Controls that are bound to a place in the recipe.

import { h } from "../dom.js";
import { select } from "../parts/controls.js";
import { remove, set } from "./draft.js";

export const valueAt = (draft, place) => place.reduce((table, key) => table?.[key], draft.table);

/** An emptied field removes its key, unless it is to be `kept`. `read` and `write` turn a value into text and back. */
export function bound(
  draft,
  place,
  { tag = "input", kept = false, read = String, write = (text) => text, ...attributes } = {},
) {
  const value = valueAt(draft, place);
  const oninput = ({ target }) => {
    try {
      const edit = target.value || kept ? set(place, write(target.value)) : remove(place);
      target.setCustomValidity("");
      draft.edit(() => [edit], { typed: place.join(".") });
    } catch (error) {
      target.setCustomValidity(error.message);
    }
  };
  const onchange = ({ target }) => target.reportValidity();
  return h(tag, {
    value: value === undefined ? "" : read(value),
    spellcheck: false,
    "data-key": place.join("."),
    oninput,
    onchange,
    ...attributes,
  });
}

/** `edits` gets the chosen value. */
export const choice = (draft, key, options, value, edits, attributes = {}) =>
  select(options, value, {
    ...attributes,
    "data-key": key,
    onchange: ({ target: { value: chosen } }) => draft.edit(() => edits(chosen)),
  });

export const asList = {
  read: (list) => [list].flat().join(", "),
  write: (text) =>
    text
      .split(",")
      .map((one) => one.trim())
      .filter(Boolean),
};
export const asNumber = { type: "number", min: 1, write: Number };
export const asJson = {
  tag: "textarea.mono",
  rows: 4,
  read: (value) => JSON.stringify(value, null, 1),
  write: JSON.parse,
};
