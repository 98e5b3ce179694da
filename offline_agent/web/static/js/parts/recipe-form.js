// The form that a recipe's parameters make, with the choice of when it runs.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName, capital } from "../format.js";
import { refresh, store } from "../store.js";
import { field, segments, select, tick } from "./controls.js";
import { formDialog } from "./dialog.js";
import { notice, toast } from "./feedback.js";
import { changeFolder } from "./folder-picker.js";

export const PERIODS = {
  hour: "Every hour",
  day: "Every day",
  weekday: "Every weekday",
  week: "Every Monday",
  month: "On the 1st of each month",
};
const INPUTS = {
  integer: { type: "number", step: 1 },
  number: { type: "number", step: "any" },
  date: { type: "date" },
  path: { list: "paths" },
};
const WHEN = [
  ["now", "Now"],
  ["watch", "When files arrive"],
  ["schedule", "On a schedule"],
];

/** The fields, and `values()` to read them. */
export function parameterFields(parameters) {
  const readers = {};
  const fields = Object.entries(parameters).map(([name, { type, default: preset, choices = [], description }]) => {
    const label = capital(name.replaceAll("_", " "));
    if (type === "boolean") {
      const box = tick(label, { checked: /^(true|yes|1)$/i.test(preset) });
      readers[name] = () => String(box.control.checked);
      return h(".field", box, description && h("small", description));
    }
    const control = choices.length
      ? select(
          choices.map((choice) => [choice, choice]),
          preset ?? choices[0],
        )
      : h("input", { ...INPUTS[type], value: preset ?? "", required: preset !== "", spellcheck: false });
    readers[name] = () => control.value;
    return field(label, control, description || (type === "files" && "A pattern, such as *.csv"));
  });
  const paths = h("datalist", { id: "paths" });
  call("folders/files", { folder: store.folder }).then(
    ({ items }) =>
      fill(
        paths,
        items.map(({ name }) => h("option", { value: name })),
      ),
    () => {},
  );
  return {
    fields: [fields, paths],
    values: () => Object.fromEntries(Object.entries(readers).map(([name, read]) => [name, read()])),
  };
}

export function runRecipeDialog({ name, description, parameters }, changed) {
  if (!store.folder) return changeFolder();
  const { fields, values } = parameterFields(parameters);
  const every = select(Object.entries(PERIODS), "day");
  const at = h("input", { type: "time", value: "06:00", required: true });
  const about = h(".stack");
  let mode;
  const choose = (chosen) => {
    mode = chosen;
    const explained = {
      now: h("p.muted", "You review the changes before anything in the folder is touched."),
      watch: notice(
        "warn",
        "It runs now, and whenever files arrive while offline-agent is running. Changes are applied without asking, and can be undone under History.",
      ),
      schedule: [
        h(".pair", field("How often", every), field("At", at)),
        notice(
          "warn",
          "Your system runs it, even when this app is closed. Changes are applied without asking, and can be undone under History.",
        ),
      ],
    };
    fill(about, explained[mode]);
    const submit = about.closest("form")?.querySelector("button.primary");
    if (submit) fill(submit, mode === "now" ? "Run" : "Switch on");
  };
  choose("now");
  const content = [description && h("p.muted", description), fields, segments("When", WHEN, mode, choose), about];
  formDialog(`${name} on ${baseName(store.folder)}`, content, "Run", async () => {
    const args = { folder: store.folder, name, parameters: values() };
    if (mode === "now") {
      const ticket = await call("recipes/run", args);
      await refresh();
      location.hash = `#/queued/${ticket}`;
      return;
    }
    await call(`triggers/${mode}`, mode === "watch" ? args : { ...args, every: every.value, at: at.value });
    toast(`${name} is switched on.`);
    changed();
  });
}
