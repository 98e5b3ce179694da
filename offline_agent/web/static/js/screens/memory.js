// Facts, indexed documents, and what runs have taught.

import { call } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { baseName, count, number, oneLine, parentOf } from "../format.js";
import { fileIcon, icon } from "../icons.js";
import { heading, iconButton, paged, segments } from "../parts/controls.js";
import { action, badge, load, notice, progress, toast } from "../parts/feedback.js";
import { pickFolder } from "../parts/folder-picker.js";
import { refresh, store, subscribe } from "../store.js";

export function memoryScreen(signal) {
  const body = h(".stack.loose");
  let scope;
  const show = (folder) => {
    scope?.abort();
    scope = new AbortController();
    fill(
      body,
      search(folder),
      facts(folder),
      documents(folder, AbortSignal.any([signal, scope.signal])),
      experience(folder),
    );
  };
  show(store.folder);
  const which =
    store.folder &&
    segments(
      "Whose memory",
      [
        [store.folder, baseName(store.folder)],
        [null, "Every folder"],
      ],
      store.folder,
      show,
    );
  return h(".page", heading("Memory", "Facts and documents that it looks up when they matter for a goal.", which), body);
}

/** Entries of one kind, each with a way to forget it. */
function entries(folder, kind, describe, whenNone) {
  const line = (entry) => {
    const forget = action(async () => {
      await call("memory/forget", {
        folder: entry.everywhere ? null : folder,
        ...(entry.id ? { id: entry.id } : { document: entry.source }),
      });
      toast("Forgotten.");
      list.reload();
    });
    return h(
      ".line",
      describe(entry),
      folder && entry.everywhere && badge("plain", "Every folder"),
      iconButton("trash", "Forget", forget),
    );
  };
  const draw = ({ items }) => (items.length ? h(".list", items.map(line)) : h("p.muted.padded", whenNone));
  const list = paged((page) => call("memory/entries", { folder, kind, page }), draw);
  return list;
}

function search(folder) {
  const query = h("input.grow", {
    type: "search",
    "aria-label": "Search the memory",
    placeholder: "Search facts and documents by meaning",
  });
  const results = h("");
  const hit = ({ kind, text, source, stale }) =>
    h(
      ".line",
      h("span.grow", h("span.wrapped", text), h("small", kind === "passage" ? oneLine(source) : kind)),
      stale && badge("warn", "Changed since: index it again"),
    );
  const find = async () => {
    const hits = await call("memory/search", { folder, query: query.value });
    return hits.length
      ? h(".card", h(".list", hits.map(hit)))
      : notice("info", "Nothing relevant is remembered. Try other words, or index the documents below.");
  };
  const onsubmit = (event) => {
    event.preventDefault();
    fill(results);
    if (query.value.trim()) load(results, find, "Searching");
  };
  return h(
    "section.stack",
    h("form.row", { role: "search", onsubmit }, query, h("button", icon("search"), "Search")),
    results,
  );
}

function facts(folder) {
  const list = entries(
    folder,
    "fact",
    (entry) => h("span.grow.wrapped", entry.text),
    "No facts yet. Add what you would tell a new colleague.",
  );
  const text = h("input.grow", {
    "aria-label": "A new fact",
    placeholder: "For example: our financial year starts in April",
    required: true,
  });
  const onsubmit = action(async () => {
    toast((await call("memory/add", { folder, text: text.value })) ? "Remembered." : "That is remembered already.");
    text.value = "";
    list.reload();
  });
  return h(
    "section.card",
    { "aria-label": "Facts" },
    h("header", h("h2", "Facts")),
    list,
    h("form.row.foot", { onsubmit }, text, h("button", icon("plus"), "Add")),
  );
}

function documents(folder, signal) {
  const describe = ({ source, passages }) => [
    fileIcon(source),
    h("span.grow", h("span.clip", baseName(source)), h("small.clip", oneLine(parentOf(source)))),
    h("span.muted", count(passages, "passage")),
  ];
  const list = entries(
    folder,
    "passage",
    describe,
    "No documents yet. Index a folder of manuals or notes, and answers can cite them.",
  );
  const state = h(".padded");
  const index = async (path) => {
    await call("memory/index", { folder, documents: await call("folders/choose", { path, to_work_in: false }) });
    await refresh();
  };
  const draw = (errand) => {
    if (!errand) return null;
    if (errand.running) return progress(errand, number);
    list.reload();
    return errand.error
      ? notice("bad", errand.error)
      : notice(
          "good",
          errand.results.map((line) => h("p", line)),
        );
  };
  subscribe(() => redraw(state, store.errands.index, draw), signal);
  const button = h(
    "button",
    { onclick: () => pickFolder("Index a folder of documents", index) },
    icon("plus"),
    "Index a folder",
  );
  return h("section.card", { "aria-label": "Documents" }, h("header", h("h2.grow", "Documents"), button), state, list);
}

function experience(folder) {
  const none = "Nothing yet. Work that was verified and applied is remembered, to be done the same way next time.";
  return h(
    "section.card",
    h("header", h("h2", "Learned from runs")),
    entries(folder, "experience", (entry) => h("span.grow.wrapped", entry.text), none),
  );
}
