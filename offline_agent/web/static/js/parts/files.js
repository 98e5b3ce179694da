// The chosen folder's files, to look through.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName, oneLine, size, when } from "../format.js";
import { fileIcon, icon } from "../icons.js";
import { previewOf } from "../review/preview.js";
import { paged } from "./controls.js";
import { openDialog } from "./dialog.js";
import { empty } from "./feedback.js";

export function showFile(folder, path) {
  const content = () => previewOf((place) => call("folders/preview", { folder, path, ...place }));
  openDialog(baseName(path), content, { wide: true });
}

export function fileBrowser(folder) {
  const card = h("section.card", { "aria-label": "Files" });

  function open(parts) {
    const crumb = (name, depth) =>
      h("button.crumb", { onclick: () => open(parts.slice(0, depth)), "data-key": "crumb" }, oneLine(name));
    const trail = h(
      "header",
      crumb("Files", 0),
      parts.map((name, at) => [icon("right"), crumb(name, at + 1)]),
    );
    const line = ({ name, is_folder, size: bytes, time }) =>
      h(
        "button.line",
        {
          "data-key": "crumb",
          onclick: () => (is_folder ? open([...parts, name]) : showFile(folder, [...parts, name].join("/"))),
        },
        is_folder ? icon("folder") : fileIcon(name),
        h("span.grow.clip", oneLine(name)),
        h("span.muted.wide-only", when(time * 1000)),
        h("span.muted.figure", is_folder ? "Folder" : size(bytes)),
      );
    const draw = ({ items }) =>
      items.length
        ? h(".list.files", items.map(line))
        : empty("folder", "No files here", "Put some in, or give a goal that makes new ones.");
    fill(
      card,
      trail,
      paged((page) => call("folders/files", { folder, path: parts.join("/"), page }), draw),
    );
  }

  open([]);
  return card;
}
