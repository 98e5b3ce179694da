// What a block shows of its step.

import { h } from "../dom.js";
import { capital } from "../format.js";
import { icon } from "../icons.js";
import { badge, spinner } from "../parts/feedback.js";
import { kindOf, KINDS } from "./kinds.js";

const STATES = { running: "info", done: "good", skipped: "plain", failed: "bad" };
const EACH = { files: "Each file", rows: "Each row", of: "Each item" };

export function blockFace({ name, step, mistakes, run }) {
  const kind = kindOf(step);
  const tags = [EACH[Object.keys(step.for_each ?? {})[0]], step.when && "Only if", step.model].filter(Boolean);
  const state = run && badge(STATES[run.state], run.state === "running" && spinner(), capital(run.state));
  return [
    h(
      "header",
      h(`span.kind.${kind}`, icon(kind)),
      h("span.grow", h("b.clip", name), h("small", KINDS[kind].label)),
      state,
    ),
    h(
      "p",
      { class: !step.description && ["python", "shell"].includes(kind) && "mono" },
      String(step.description || step[kind] || "")
        .trim()
        .slice(0, 200),
    ),
    tags.length > 0 &&
      h(
        ".chips",
        tags.map((tag) => badge("plain", tag)),
      ),
    mistakes.length
      ? h("footer.wrong", icon("alert"), h("span", capital(mistakes[0].message)))
      : run?.output && h("footer.mono", h("span", run.output.slice(0, 200))),
  ];
}
