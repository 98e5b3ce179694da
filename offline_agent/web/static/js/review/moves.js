// Moves, as a table of old and new names.

import { call } from "../api.js";
import { h } from "../dom.js";
import { baseName, oneLine } from "../format.js";
import { fileIcon, icon } from "../icons.js";
import { iconButton, paged } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { badge } from "../parts/feedback.js";
import { previewOf } from "./preview.js";

export function movesTable(run, selection) {
  const row = ({ path, moved_from: from, applied, kind }) => {
    const look = () =>
      openDialog(baseName(path), () => previewOf((place) => call("review/preview", { run, path, side: 1, ...place })), {
        wide: true,
      });
    return h(
      "tr",
      h("td", selection.box(path, oneLine(from))),
      h("td", h(".row", fileIcon(from), h("span", marked(from, path, "del")))),
      h("td.muted", icon("arrow")),
      h("td", marked(path, from, "ins")),
      h(
        "td",
        h(
          ".row.end",
          applied && badge("good", "Applied"),
          !["link", "folder"].includes(kind) && iconButton("eye", `Show ${baseName(path)}`, look),
        ),
      ),
    );
  };
  const head = () => h("thead", h("tr", h("td"), h("th", "Old name"), h("td"), h("th", "New name"), h("td")));
  return paged(
    (page) => call("review/files", { run, moved: true, page }),
    ({ items }) => h(".scroll", h("table.moves", head(), h("tbody", items.map(row)))),
    "Files",
  );
}

/** A path with the part in which it differs from the other marked, in whole words. */
function marked(path, other, tag) {
  const [own, theirs] = [path, other].map((text) => oneLine(text).match(/[\p{L}\p{M}\p{N}]+|./gsu));
  const shared = Math.min(own.length, theirs.length);
  let [start, end] = [0, 0];
  while (end < shared && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  while (start < shared - end && own[start] === theirs[start]) start++;
  const middle = own.slice(start, own.length - end).join("");
  return [own.slice(0, start).join(""), middle && h(tag, middle), own.slice(own.length - end).join("")];
}
