// Where a goal is given.

import { call } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { baseName } from "../format.js";
import { composer } from "../parts/composer.js";
import { heading } from "../parts/controls.js";
import { fileBrowser } from "../parts/files.js";
import { noFolder } from "../parts/folder-picker.js";
import { runLine } from "../parts/run-line.js";
import { refresh, store, subscribe } from "../store.js";

const RECENT = 3;
const PROMISE = "The work is done on a private copy. Nothing in your folder changes until you apply it.";

export function workScreen(signal) {
  const { folder } = store;
  if (!folder)
    return h(
      ".page",
      heading("Welcome", "Give a goal and a folder, and a model on this computer does the work."),
      h(".card", noFolder(PROMISE)),
    );
  const box = composer({
    draft: folder,
    label: "Goal",
    placeholder: "Say what you want done, or ask about the files",
    button: "Start",
    send: async (goal) => {
      const ticket = await call("work/start", { folder, ...goal });
      await refresh();
      location.hash = `#/queued/${ticket}`;
    },
  });
  const [examples, recent] = [h(".chips", { role: "group", "aria-label": "Examples" }), h("")];
  const example = (goal) => h("button.chip", { onclick: () => box.suggest(goal) }, goal);
  call("folders/examples", { folder }).then(
    (goals) => fill(examples, goals.map(example)),
    () => {},
  );

  const drawRecent = (runs) =>
    runs.length > 0 &&
    h(
      "section.card",
      h("header", h("h2.grow", "Recent"), h("a", { href: "#/history" }, "All runs")),
      h(
        ".list",
        runs.map((run) => runLine(run)),
      ),
    );
  subscribe(
    () =>
      call("runs/history", { folder }).then(
        ({ items }) => redraw(recent, items.slice(0, RECENT), drawRecent),
        () => {},
      ),
    signal,
  );

  return h(
    ".page.home",
    heading(["What should be done in ", h("span.accent", baseName(folder)), "?"], PROMISE),
    h(".stack", box, examples),
    recent,
    fileBrowser(folder),
  );
}
