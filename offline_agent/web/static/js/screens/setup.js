// The first start, and finding out what is wrong.

import { call } from "../api.js";
import { h, redraw } from "../dom.js";
import { capital, prose, RUN_SET_UP, size } from "../format.js";
import { icon } from "../icons.js";
import { heading, tick } from "../parts/controls.js";
import { action, badge, busy, load, notice, progress } from "../parts/feedback.js";
import { refresh, store, subscribe } from "../store.js";

const STATUS = {
  ok: ["good", "Works"],
  warning: ["warn", "Optional"],
  failed: ["bad", "Needs a fix"],
  due: ["info", "Set-up does this"],
  spare: ["plain", "Not needed"],
};
const SANDBOXES = ["docker", "bubblewrap"];
// The model that is missing here is the one that set-up fetches.
const isForSetUp = (advice) => RUN_SET_UP.test(advice) || /run `offline-agent models pull /.test(advice);
const PARTS = {
  gpu: "Graphics card",
  memory: "Free memory",
  disk: "Free disk",
  embedder: "Search in memory",
  docker: "Docker sandbox",
  bubblewrap: "Bubblewrap sandbox",
};

export function setupScreen(signal) {
  const [state, findings, models] = [h(".stack.padded"), h(""), h("")];
  const packages = tick("Install missing system packages. The terminal may ask for your password.");
  const install = action(() => call("setup/install", { system_packages: packages.control.checked }).then(refresh));
  const examine = action(() => call("setup/examine").then(refresh));

  function drawState([ready, setup]) {
    const done = setup?.results.map((line) => h("p.row", icon("check"), h("span", prose(line))));
    if (setup?.running)
      return [
        done,
        progress(setup, size),
        h("p.muted", "You can leave this page. If it is cut off, it goes on from where it was."),
      ];
    if (!ready || ready.running) return busy("Looking at what is there");
    load(models, modelList);
    if (!ready.error)
      return [
        done,
        notice(
          "good",
          "The model and the sandbox are ready.",
          h("button", { onclick: install, title: "Fetches only what is missing" }, "Set up again"),
          h("a.button.primary", { href: "#/work" }, "Give a goal"),
        ),
        setup?.error && notice("bad", setup.error),
      ];
    return [
      h("h2", "One step before your first goal"),
      h(
        "p",
        "Set-up fetches the model and builds the sandbox that the work is done in. That takes some minutes, and is the only time that the network is used.",
      ),
      setup?.error ? notice("bad", setup.error) : !isForSetUp(ready.error) && notice("warn", ready.error),
      packages,
      h(".row", h("button.primary", { onclick: install }, icon("download"), setup?.error ? "Try again" : "Set up now")),
    ];
  }

  subscribe(() => {
    redraw(state, [store.errands.ready, store.errands.setup], drawState);
    redraw(findings, store.errands.doctor, drawFindings);
    // Where goals cannot run, the reasons are wanted at once.
    if (store.errands.ready?.error && !store.errands.doctor && !store.lost) examine();
  }, signal);

  return h(
    ".page",
    heading("Set-up", `offline-agent ${store.version}: what it needs, and whether that works.`),
    h("section.card", state),
    h(
      "section.card",
      h("header", h("h2.grow", "Check-up"), h("button", { onclick: examine }, icon("play"), "Try each part")),
      findings,
    ),
    h("section.card", h("header", h("h2", "Models")), models),
  );
}

function drawFindings(doctor) {
  if (!doctor)
    return h(
      "p.muted.padded",
      "Tries the model, the sandbox and the memory for real, and says how to mend what fails.",
    );
  const found = doctor.results.map((one) => (isForSetUp(one.fix) ? { ...one, status: "due" } : one));
  const usable = ({ status }) => ["ok", "due"].includes(status);
  const hasSandbox = found.some((one) => SANDBOXES.includes(one.part) && usable(one));
  const told = (one) => {
    if (SANDBOXES.includes(one.part) && hasSandbox && !usable(one))
      return { part: one.part, status: "spare", detail: "One sandbox is enough." };
    return one.status === "due" ? { part: one.part, status: "due", detail: "Not on this computer yet." } : one;
  };
  const line = ({ part, status, detail, fix }) =>
    h(
      ".line",
      h(
        "span.grow",
        h("span.strong", PARTS[part] ?? capital(part)),
        h("small", prose(detail)),
        fix && h("small.fix", "To fix it: ", prose(fix)),
      ),
      badge(...STATUS[status]),
    );
  return [
    h(".list", found.map(told).map(line)),
    doctor.running && busy(doctor.stage),
    doctor.error && h(".padded", notice("bad", doctor.error)),
  ];
}

async function modelList() {
  const { in_use, all } = await call("setup/models");
  const line = (model) =>
    h(
      ".line",
      h("span.grow", h("span.strong", model.name), h("small", model.problem ?? model.description)),
      model.name === in_use && badge("info", "In use"),
      model.status === "ready" && badge("good", "On this computer"),
      h("span.muted.figure", model.size ? size(model.size) : ""),
    );
  return [
    h(".list", all.map(line)),
    h("p.muted.foot", prose("To use another, start with `offline-agent ui --model NAME`.")),
  ];
}
