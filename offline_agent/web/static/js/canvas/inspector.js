// The settings of the selected step, or of the whole recipe.

import { call } from "../api.js";
import { h, redraw } from "../dom.js";
import { capital, keyName } from "../format.js";
import { icon } from "../icons.js";
import { field, iconButton, tick } from "../parts/controls.js";
import { notice } from "../parts/feedback.js";
import { remove, set } from "./draft.js";
import { asJson, asList, asNumber, bound, choice } from "./fields.js";
import { isTable, kindOf, KINDS, needsOf } from "./kinds.js";
import { adder, answerShape } from "./schema.js";

const TYPES = Object.entries({
  string: "Text",
  integer: "Whole number",
  number: "Number",
  boolean: "Yes or no",
  date: "Date",
  path: "File or folder",
  files: "Files, by a pattern",
});
const REPEATS = [
  ["", "Once"],
  ["files", "For each file"],
  ["rows", "For each row of a table"],
  ["of", "For each item of a list"],
];
const SOURCES = { files: ["Files", "*.pdf"], rows: ["Table", "table.csv"], of: ["List", "[]"] };
const COMMANDS = {
  write_file: ["path", "content"],
  edit_file: ["path", "old", "new"],
  read_file: ["path"],
  list_files: ["path"],
};
const TEXTS = {
  goal: "{{ params.name }} stands for a parameter, and {{ steps.name }} for a wired step's result.",
  ask: "The same question is asked about each text.",
  python: 'Values arrive in params["name"], steps["name"] and item. What it prints is its result.',
  shell: 'Values arrive in "$params_name", "$steps_name" and "$item". What it prints is its result.',
};

export function inspector(draft) {
  const [top, told, form] = [h("header"), h(".stack.tight"), h(".stack")];
  let models = [];
  const draw = () => {
    const name = draft.selected;
    const [mistakes, run] = [draft.isBlank ? [] : draft.mistakesOf(name), draft.blocks[name]];
    redraw(top, [name, draft.shape], () => (name ? stepTop(draft, name) : h("h2", "The recipe")));
    redraw(told, [mistakes, run], () => [
      mistakes.map(({ place, message }) => {
        // A step's text is the field right below, and its key is not what that field is called.
        const key = place.slice(name ? 2 : 0).join(".");
        return notice("bad", capital(key && !Object.hasOwn(KINDS, key) ? `${key}: ${message}` : message));
      }),
      run?.output && field("Output of the last run", h("pre.output", run.output)),
    ]);
    redraw(
      form,
      [name, draft.shape, models],
      () => draft.table && (name ? stepForm(draft, name, models) : recipeForm(draft)),
    );
  };
  call("setup/models").then(
    ({ all }) => {
      models = all.map(({ name, status }) => [name, status === "ready" ? name : `${name} (not on this computer)`]);
      draw();
    },
    () => {},
  );
  draft.listen(draw);
  return h("aside.side", { "aria-label": "Settings" }, top, h(".stack.padded", told, form));
}

function stepTop(draft, name) {
  const kind = kindOf(draft.steps[name]);
  return [
    h(`span.kind.${kind}`, icon(kind)),
    h("h2.grow", KINDS[kind].label),
    iconButton("trash", "Delete this step", () => draft.delete(name)),
    iconButton("close", "Back to the recipe's settings", () => draft.select(null)),
  ];
}

function stepForm(draft, name, models) {
  const step = draft.steps[name];
  const kind = kindOf(step);
  const place = (...keys) => ["steps", name, ...keys];
  const text = (label, key, hint, options) => field(label, bound(draft, place(key), options), hint);
  const script = ["python", "shell"].includes(kind);
  const others = Object.keys(draft.steps).filter((other) => other !== name);
  const need = (other) =>
    tick(other, {
      checked: needsOf(step).includes(other),
      "data-key": `needs ${other}`,
      onchange: ({ target }) => draft.wire(other, name, target.checked),
    });
  const ownModel = step.model && !models.some(([key]) => key === step.model) ? [[step.model, step.model]] : [];
  const setModel = (model) => [model ? set(place("model"), model) : remove(place("model"))];
  return [
    kind === "command"
      ? commandFields(draft, step, place)
      : text(script ? "Script" : KINDS[kind].label, kind, TEXTS[kind], {
          tag: script ? "textarea.mono" : "textarea",
          rows: script ? 9 : 4,
          kept: true,
          wrap: script ? "off" : "soft",
        }),
    kind === "ask" && answerShape(draft, place("schema")),
    field(
      "Name",
      h("input", {
        value: name,
        "data-key": "name",
        spellcheck: false,
        onchange: ({ target }) => draft.rename(name, keyName(target.value)),
      }),
    ),
    text("What it is for", "description"),
    repeatFields(draft, step, place),
    kind === "ask" &&
      text("About this text", "input", "Left empty, the file's text or the row.", { tag: "textarea.mono", rows: 2 }),
    others.length > 0 && h("fieldset", h("legend", "Comes after"), others.map(need)),
    text("Only if", "when", null, { class: "mono", placeholder: "params.summary" }),
    kind === "goal" && text("Check", "check", "The goal is done only when this command succeeds.", { class: "mono" }),
    ["goal", "ask"].includes(kind) && [
      field(
        "Model",
        choice(draft, "model", [["", "The one in use"], ...models, ...ownModel], step.model ?? "", setModel),
      ),
      h(
        ".pair",
        text("Most time", "max_time", null, { placeholder: "5m" }),
        text("Most tokens", "max_tokens", null, asNumber),
      ),
    ],
  ];
}

function repeatFields(draft, step, place) {
  const source = Object.keys(step.for_each ?? {}).find((key) => Object.hasOwn(SOURCES, key)) ?? "";
  const start = (chosen) => (chosen === "of" && needsOf(step).length ? `steps.${step.needs[0]}` : SOURCES[chosen][1]);
  const edits = (chosen) => [
    remove(place("for_each")),
    ...(chosen ? [set(place("for_each"), { [chosen]: start(chosen) })] : []),
  ];
  return [
    field("Runs", choice(draft, "repeat", REPEATS, source, edits)),
    source && field(SOURCES[source][0], bound(draft, place("for_each", source), { kept: true, class: "mono" })),
  ];
}

function commandFields(draft, step, place) {
  const known = Object.hasOwn(COMMANDS, step.command);
  const options = [
    ...Object.keys(COMMANDS).map((key) => [key, capital(key.replace("_", " "))]),
    ["", "One of your own"],
  ];
  const edits = (chosen) => [set(place("command"), chosen), remove(place("args"))];
  const argument = (key) =>
    field(
      capital(key),
      bound(draft, place("args", key), { kept: key !== "path", tag: key === "path" ? "input" : "textarea" }),
    );
  return [
    field("Command", choice(draft, "command", options, known ? step.command : "", edits)),
    known
      ? COMMANDS[step.command].map(argument)
      : [
          field("Its name", bound(draft, place("command"), { kept: true })),
          field("Arguments, as JSON", bound(draft, place("args"), asJson)),
        ],
  ];
}

function recipeForm(draft) {
  const parameters = isTable(draft.table.parameters) ? draft.table.parameters : {};
  const parameter = ([name, { type = "string" }]) => {
    const place = (...keys) => ["parameters", name, ...keys];
    return h(
      ".stack.tight.inset",
      { role: "group", "aria-label": `Parameter ${name}` },
      h(
        ".row",
        h("code.grow.clip", name),
        iconButton("close", `Remove ${name}`, () => draft.edit(() => [remove(place())])),
      ),
      h(
        ".pair",
        field(
          "Kind",
          choice(draft, `type ${name}`, TYPES, type, (chosen) => [set(place("type"), chosen)]),
        ),
        field("Default", bound(draft, place("default"))),
      ),
      field("Hint", bound(draft, place("description"))),
    );
  };
  return [
    field("What it does", bound(draft, ["description"], { tag: "textarea", rows: 3 })),
    h(
      "fieldset.stack.tight",
      h("legend", "Parameters"),
      h("small", "They make the form that is filled in before each run."),
      Object.entries(parameters).map(parameter),
      adder("A new parameter", (name) =>
        draft.edit(() => (Object.hasOwn(parameters, name) ? [] : [set(["parameters", name], { type: "string" })])),
      ),
    ),
    field("Check", bound(draft, ["check"], { class: "mono" }), "The run is done only when this command succeeds."),
    field(
      "Leave out",
      bound(draft, ["exclude"], { ...asList, placeholder: "*.iso, archive" }),
      "Files that it neither sees nor changes.",
    ),
  ];
}
