// Rows as a spreadsheet shows them. A changed cell holds its old value too, so colour is never the only sign.

import { h } from "../dom.js";
import { count } from "../format.js";

// Only for aligning a column.
const LOOKS_LIKE_A_NUMBER = /^[-+(]?[$€£]?\s?\d+([.,' ]\d{3})*([.,]\d+)?\s?[%$€£)]?$/;
const LONGEST_PINNED = 20;
const SIGNS = { added: "+", removed: "−" };
const letters = (at) => (at >= 26 ? letters(Math.floor(at / 26) - 1) : "") + String.fromCharCode(65 + (at % 26));

/** A row is { number, cells, change, was }, or { gap }. A cell is text, or [result, formula]. */
export function grid({ columns, items, header, columns_left_out: cut }, addedColumns = []) {
  const names = columns.map((name) => (Array.isArray(name) ? name[0] : name));
  // Where the sheet's own heading row is in view, the names need not be said twice.
  const named = !items.some((row) => row.number === header && row.change !== "removed");
  const body = items.filter((row) => row.cells && row.number !== header);
  const numeric = names.map(
    (_, at) => body.filter((row) => LOOKS_LIKE_A_NUMBER.test([row.cells[at]].flat()[0])).length > body.length / 2,
  );
  const heads = names.map((name, at) =>
    h(
      "th",
      { scope: "col", class: `${addedColumns.includes(name) ? "new" : ""} ${numeric[at] ? "numeric" : ""}` },
      h("span.letter", letters(at)),
      named && name !== letters(at) && name,
    ),
  );
  const row = ({ number, cells, change, was = {}, gap }) => {
    if (gap)
      return h(
        "tr.removed",
        h("th", SIGNS.removed),
        h("td", { colSpan: names.length }, `${count(gap, "row")} removed here. “Changed rows” lists them.`),
      );
    const classes = [change, number === header && change !== "removed" && "heads"].filter(Boolean).join(" ");
    return h(
      "tr",
      { class: classes },
      h("th", { scope: "row" }, SIGNS[change], number),
      names.map((_, at) => cell(cells[at] ?? "", was[at], numeric[at])),
    );
  };
  // The first column mostly says what a row is about, so it stays in view unless it would fill that view.
  const pinned = items.every((row) => ([row.cells?.[0]].flat()[0] ?? "").length <= LONGEST_PINNED);
  const table = h("table.grid", { class: pinned && "pinned" }, h("thead", h("tr", h("td"), heads)), h("tbody", items.map(row)));
  return [
    h(".scroll", { tabIndex: 0, role: "region", "aria-label": "Sheet" }, table),
    cut > 0 && h("p.muted.foot", `${count(cut, "more column is", "more columns are")} not shown.`),
  ];
}

function cell(content, before, numeric) {
  const [value, formula] = Array.isArray(content) ? content : [content];
  const changed = before !== undefined;
  const shown = [value, formula && (changed || !value) && h("span.formula", formula)];
  const classes = [changed && (before ? "edited" : "new"), formula && "computed", numeric && "numeric"];
  return h(
    "td",
    { class: classes.filter(Boolean).join(" "), title: formula },
    before && h("del", before),
    changed ? h("ins", shown) : shown,
  );
}
