// What can be done with a stored run, from its own screen and from the history.

import { call } from "../api.js";
import { h } from "../dom.js";
import { recipeName } from "../format.js";
import { field } from "./controls.js";
import { confirmDialog, formDialog } from "./dialog.js";
import { toast } from "./feedback.js";

/** Saved and not shown here, since this page lets in no markup but its own. */
export async function saveReport(run) {
  await call("folders/choose", { path: run.workspace, to_work_in: false });
  const url = URL.createObjectURL(new Blob([await call("runs/report", { run: run.run_id })], { type: "text/html" }));
  h("a", { href: url, download: `${run.run_id}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function deleteRun(run, then) {
  const loss = run.applied
    ? "Its changes stay in your folder, and can no longer be undone."
    : "Your folder stays as it is.";
  confirmDialog("Delete this run?", `Its log and its copy of the changes are removed. ${loss}`, "Delete", () =>
    call("runs/delete", { run: run.run_id }).then(then),
  );
}

export function saveAsRecipe(run) {
  const name = h("input", { required: true, autofocus: true, placeholder: "Monthly summary" });
  const fields = [
    h("p.muted", "A recipe repeats this work on new files, mostly without the model."),
    field("Name", name),
  ];
  formDialog("Save as a recipe", fields, "Save", async () => {
    const notes = await call("recipes/save_run", { run: run.run_id, name: recipeName(name.value) });
    toast(["Saved.", ...notes].join(" "), notes.length ? "warn" : "good");
    location.hash = `#/canvas/${encodeURIComponent(recipeName(name.value))}`;
  });
}
