// A run in a few words, for lists and headings.

import { h } from "../dom.js";
import { baseName, count, when } from "../format.js";
import { badge } from "./feedback.js";

const NOT_DONE = {
  running: ["info", "Working"],
  failed: ["bad", "Not done"],
  budget: ["warn", "Ran out of budget"],
  interrupted: ["warn", "Stopped"],
  newer: ["warn", "From a newer release"],
  damaged: ["bad", "Damaged"],
};

export function statusBadge(run) {
  if (run.applied && run.status !== "running") return run.partly ? badge("warn", "Partly applied") : badge("good", "Applied");
  if (run.status !== "done") return badge(...NOT_DONE[run.status]);
  if (run.undone) return badge("plain", "Undone");
  return run.changes ? badge("info", "To review") : badge("plain", "Answered");
}

export function runLine(run, { withFolder = false } = {}, ...actions) {
  const facts = [
    run.started && when(run.started),
    withFolder && run.workspace && baseName(run.workspace),
    run.changes ? count(run.changes, "change") : run.answer,
  ];
  const title = run.goals?.[0] ?? (run.status === "damaged" ? `Run ${run.run_id}` : "A replay");
  const text = h("span.grow", h("span.clip.strong", title), h("small.clip", facts.filter(Boolean).join(" · ")));
  return h(
    ".line.run-line",
    h("a.grow.row", { href: `#/run/${run.run_id}`, "data-key": run.run_id }, text, statusBadge(run)),
    actions,
  );
}
