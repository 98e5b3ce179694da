import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName, count, oneLine, parentOf } from "../format.js";
import { icon } from "../icons.js";
import { chooseFolder, store } from "../store.js";
import { iconButton } from "./controls.js";
import { openDialog } from "./dialog.js";
import { action, empty, notice } from "./feedback.js";

/** A browser's own picker does not give a folder's path, so this one asks the server. */
export function pickFolder(title, take) {
  openDialog(title, (close) => {
    const path = h("input.grow", { "aria-label": "Path of the folder", spellcheck: false, autofocus: true });
    const [recent, list, problem] = [h(".chips"), h(".folder-list.list"), h("")];
    const choose = (folder) => action(() => take(folder()).then(close), problem);
    const open = (folder) => action(() => browse(folder()), problem);

    async function browse(folder) {
      const found = await call("folders/browse", { path: folder });
      const hadFocus = list.contains(document.activeElement);
      path.value = found.path;
      const below = (name) => `${found.path.replace(/\/$/, "")}/${name}`;
      const line = (name) =>
        h(
          "button.line",
          { type: "button", onclick: open(() => below(name)) },
          icon("folder"),
          h("span.grow.clip", oneLine(name)),
          icon("right"),
        );
      fill(
        list,
        found.folders.map(line),
        found.more > 0 && h("p.muted.padded", `${count(found.more, "more folder")}: type the path above.`),
      );
      if (!found.folders.length) fill(list, h("p.muted.padded", "No folders inside this one."));
      if (hadFocus) (list.querySelector("button") ?? path).focus();
      const chip = (one) =>
        h("button.chip", { type: "button", title: one, onclick: choose(() => one) }, icon("clock"), baseName(one));
      fill(recent, found.recent.map(chip));
      fill(problem, found.refusal && notice("info", `${found.refusal}. Open the folder that the work is about.`));
    }

    open(() => (store.folder ? store.folder : "~"))();
    const up = iconButton(
      "up",
      "Up one folder",
      open(() => parentOf(path.value) || "/"),
    );
    const address = h("form.row", { onsubmit: open(() => path.value) }, up, path);
    const buttons = h(
      ".row.end",
      h("button", { onclick: close }, "Cancel"),
      h("button.primary", { onclick: choose(() => path.value) }, "Use this folder"),
    );
    return h(".stack.padded", recent, address, list, problem, buttons);
  });
}

export function changeFolder() {
  pickFolder("Choose a folder", async (path) => {
    await chooseFolder(path);
    if (/^#\/(run|queued)\//.test(location.hash)) location.hash = "#/work";
    else dispatchEvent(new Event("folderchange"));
  });
}

export const noFolder = (hint) =>
  empty(
    "folder",
    "Choose a folder",
    hint,
    h("button.primary", { onclick: changeFolder, autofocus: true }, "Choose a folder"),
  );
