// The shape of a question's answer, without writing JSON Schema. What this cannot show is edited as JSON.

import { h } from "../dom.js";
import { keyName } from "../format.js";
import { icon } from "../icons.js";
import { field, iconButton } from "../parts/controls.js";
import { remove, set } from "./draft.js";
import { asJson, asList, bound, choice, valueAt } from "./fields.js";

const SIMPLE = [
  ["string", "Text"],
  ["boolean", "Yes or no"],
  ["number", "A number"],
  ["integer", "A whole number"],
  ["enum", "One of a list"],
];
const STARTS = {
  enum: { enum: ["yes", "no", "unclear"] },
  object: { type: "object", properties: { answer: { type: "string" } } },
};

export function answerShape(draft, place) {
  const schema = valueAt(draft, place) ?? {};
  const shown = typed(draft, place, [...SIMPLE, ["object", "Several fields"]], "The answer is");
  return [
    field("The answer is", shown[0]),
    shown[1],
    schema.type === "object" && members(draft, [...place, "properties"]),
  ];
}

function typed(draft, place, options, label) {
  const schema = valueAt(draft, place) ?? {};
  const kind = schema.enum?.every?.((one) => typeof one === "string") ? "enum" : schema.type;
  const known = options.some(([key]) => key === kind);
  const edits = (chosen) => [remove(place), set(place, STARTS[chosen] ?? { type: chosen })];
  return [
    choice(
      draft,
      place.join("."),
      known ? options : [...options, ["", "A schema of its own"]],
      known ? kind : "",
      edits,
      { "aria-label": label },
    ),
    kind === "enum"
      ? bound(draft, [...place, "enum"], { ...asList, kept: true, "aria-label": "The choices, with commas between" })
      : !known && bound(draft, place, { ...asJson, "aria-label": "JSON schema" }),
  ];
}

function members(draft, place) {
  const member = (name) => {
    const [kind, detail] = typed(draft, [...place, name], SIMPLE, `Kind of ${name}`);
    return [
      h(
        ".row",
        h("code.grow.clip", name),
        kind,
        iconButton("close", `Remove ${name}`, () => draft.edit(() => [remove([...place, name])])),
      ),
      detail,
    ];
  };
  return h(
    ".stack.tight.inset",
    Object.keys(valueAt(draft, place) ?? {}).map(member),
    adder("A new field", (name) => draft.edit(() => [set([...place, name], { type: "string" })])),
  );
}

export function adder(label, add) {
  const name = h("input.grow", {
    "aria-label": label,
    placeholder: label,
    required: true,
    "data-key": label,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    add(keyName(name.value));
  };
  return h("form.row", { onsubmit }, name, h("button", icon("plus"), "Add"));
}
