// One goal of a run: what was asked, how it was understood, the steps, and the answer with its evidence.

import { h } from "../dom.js";
import { baseName, capital, count, duration, oneLine } from "../format.js";
import { icon } from "../icons.js";
import { badge, notice } from "./feedback.js";

const NOTES_SHOWN = 3;
// Before a step, and after it.
const STEP_NAMES = {
  python: ["Run a Python script", "Ran a Python script"],
  script: ["Run a script", "Ran a script"],
  shell: ["Run a command", "Ran a command"],
  read_file: ["Read a file", "Read a file"],
  write_file: ["Write a file", "Wrote a file"],
  edit_file: ["Edit a file", "Edited a file"],
  list_files: ["List the files", "Listed the files"],
  ask_user: ["Ask you", "Asked you"],
  remember: ["Note a fact", "Noted a fact"],
  give_up: ["Give up", "Gave up"],
};
export const stepName = (name, { done }) => STEP_NAMES[name]?.[Number(done)] ?? capital(name.replaceAll("_", " "));
const FATES = {
  agreed: ["good", "Same result"],
  "thrown away": ["plain", "Not kept"],
  failed: ["warn", "Failed, rolled back"],
  refused: ["plain", "You said no"],
};
const EVIDENCE = {
  checked: ["good", "shield", "Verified.", "Your check failed before the work, and passes now."],
  agreed: [
    "good",
    "shield",
    "Cross-checked.",
    "Independent attempts had the same effect. That is good evidence, not proof.",
  ],
  none: ["warn", "eye", "Not verified.", "Look it over before you rely on it."],
};
const NOT_DONE = { failed: "Not done", budget: "Ran out of budget", interrupted: "Stopped" };

/** `opened` remembers which folds the user has opened or shut, across redraws. */
export function turnView(turn, { index, live, opened, showEarlier, next }) {
  const fold = (name, byDefault, summary, ...content) => {
    const key = `${index} ${name}`;
    const onclick = (event) => opened.set(key, !event.currentTarget.parentElement.open);
    return h(
      "details",
      { open: opened.get(key) ?? byDefault },
      h("summary", { onclick, "data-key": key }, icon("right"), summary),
      content,
    );
  };
  const steps = turn.entries.filter((entry) => entry.step).length + turn.earlier;
  const sources = Object.values(turn.sources);
  const earlier =
    turn.earlier > 0 && h("button.quiet", { onclick: showEarlier }, `Show earlier steps (${turn.earlier})`);
  const notes = turn.notes.map((note) => h("li", icon("info"), h("span", note)));
  return h(
    "article.turn",
    h(index ? "h2.goal" : "h1.goal", turn.goals.join("\n") || "A replay"),
    turn.understood && h(".understood", h("span.label", "Understood as"), h("p", turn.understood)),
    live &&
      turn.plan.length > 1 &&
      h(
        "ol.plan",
        turn.plan.map((task, at) => h("li", { class: at < turn.part ? "past" : at === turn.part && "now" }, task)),
      ),
    turn.entries.length > 0 &&
      fold(
        "steps",
        live,
        count(steps, "step"),
        h(
          ".steps",
          earlier,
          turn.entries.map((entry, at) => entryView(entry, at, fold, live)),
        ),
      ),
    notes.length > NOTES_SHOWN
      ? fold("notes", live, count(notes.length, "note"), h("ul.notes", notes))
      : notes.length > 0 && h("ul.notes", notes),
    turn.ending &&
      endingView(
        turn.ending,
        next,
        sources.length > 0 && fold("sources", false, `Drew on ${sourceNames(sources)}`, sources.map(sourceView)),
      ),
  );
}

function entryView(entry, at, fold, live) {
  const output = entry.output && h("pre.output", entry.output);
  if (!entry.step) {
    const title = `Your check ${entry.ok ? "passes" : "fails"} ${entry.check ? `after step ${entry.check}` : "before the work"}`;
    return fold(`check ${at}`, false, h("span.grow", title), output || h("p.muted", "It printed nothing."));
  }
  const more = entry.changed - entry.changes.length;
  const changes = entry.changes.map(({ path, change }) => badge("plain", `${change} ${oneLine(path)}`));
  const summary = [
    h("span.ordinal", entry.step),
    h("span.what", stepName(entry.name, { done: true })),
    h(
      "span.grow.clip.muted",
      entry.ok && entry.changed
        ? entry.changes.map(({ path }) => baseName(path)).join(", ")
        : entry.output.split("\n")[0],
    ),
    // While the run goes on, an attempt that was set aside may yet be the one that is kept.
    FATES[entry.fate] && !(live && entry.fate === "thrown away") && badge(...FATES[entry.fate]),
    h("span.muted.wide-only", duration(entry.seconds)),
  ];
  const detail = [
    commandView(entry),
    output,
    entry.changed > 0 && h(".chips", changes, more > 0 && badge("plain", `${more} more`)),
  ];
  return fold(`step ${entry.step}`, false, summary, h(".stack.tight", detail));
}

export const commandView = (command) =>
  (command.arguments || command.body) && h("pre", [command.arguments, command.body].filter(Boolean).join("\n"));

function endingView({ status, evidence, answer }, next, sources) {
  if (status !== "done") {
    const [hint, button] = next || [];
    const why = status !== "interrupted" && h("p.answer-text", answer);
    return notice(status === "failed" ? "bad" : "warn", [h("b", NOT_DONE[status]), why, hint && h("p", hint)], button);
  }
  const [tone, picture, verdict, why] = EVIDENCE[evidence];
  return h(
    ".answer",
    answer && h("p.answer-text", answer),
    sources,
    h(`p.evidence.${tone}`, icon(picture), h("span", h("b", verdict), " ", why)),
  );
}

const sourceName = ({ kind, source }) =>
  ({ passage: baseName(source), fact: "a remembered fact" })[kind] ?? "earlier work";
const sourceNames = (sources) => [...new Set(sources.map(sourceName))].join(", ");
const sourceView = (source) =>
  h("blockquote", source.text, h("small", source.kind === "passage" ? oneLine(source.source) : sourceName(source)));
