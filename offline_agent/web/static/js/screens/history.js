// Every run, also those from the command line.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName, count } from "../format.js";
import { icon } from "../icons.js";
import { heading, iconButton, paged, segments } from "../parts/controls.js";
import { action, empty, toast } from "../parts/feedback.js";
import { deleteRun, saveReport } from "../parts/run-actions.js";
import { runLine } from "../parts/run-line.js";
import { store, subscribe } from "../store.js";

export function historyScreen(signal) {
  const card = h("section.card");
  let [list, folder, page, shown] = [null, null, 0, ""];

  function show(chosen) {
    folder = chosen;
    list = paged((wanted) => call("runs/history", { folder, page: (page = wanted) }), draw, "Runs");
    fill(card, list);
  }

  function draw(answer) {
    shown = JSON.stringify(answer);
    if (answer.items.length)
      return h(
        ".list",
        answer.items.map((run) => runLine(run, { withFolder: !folder }, actions(run))),
      );
    return empty(
      "clock",
      "No runs yet",
      "Each goal is kept here, with its changes and its undo.",
      h("a.button.primary", { href: "#/work" }, "Give a goal"),
    );
  }

  function actions(run) {
    const undo = action(async () => {
      const kept = Object.keys(await call("runs/undo", { run: run.run_id })).length;
      toast(
        kept
          ? `${count(kept, "file")} changed since, and stayed as you have it. Open the run to see which.`
          : "Undone.",
        kept ? "warn" : "good",
      );
      list.reload();
    });
    const idle = run.status !== "running";
    return h(
      ".row.actions",
      run.applied && idle && h("button", { onclick: undo }, icon("undo"), "Undo"),
      iconButton(
        "download",
        "Save the report",
        action(() => saveReport(run)),
        { disabled: run.status === "damaged" },
      ),
      iconButton("trash", "Delete this run", () => deleteRun(run, list.reload), { disabled: !idle }),
    );
  }

  show(store.folder);
  const reloadIfChanged = (answer) => shown && JSON.stringify(answer) !== shown && list.reload();
  subscribe(() => call("runs/history", { folder, page }).then(reloadIfChanged, () => {}), signal);
  const scope =
    store.folder &&
    segments(
      "Which runs",
      [
        [store.folder, baseName(store.folder)],
        [null, "All folders"],
      ],
      store.folder,
      show,
    );
  return h(".page", heading("History", "What was done, and the way back.", scope), card);
}
