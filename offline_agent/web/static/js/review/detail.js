// One changed file, in the ways that suit its kind.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, count, oneLine, size } from "../format.js";
import { paged, segments } from "../parts/controls.js";
import { badge, empty, load, notice } from "../parts/feedback.js";
import { grid } from "./grid.js";
import { markedSheet } from "./marks.js";
import { pairsTable } from "./pairs.js";
import { previewOf } from "./preview.js";

// Up to this size a table opens whole, since the rows around a change help to judge it.
const SMALL_TABLE = 16 * 1024;

/** `told` holds the warnings that are on the screen already. */
export function fileDetail(run, path, told) {
  return load(h(""), async () => {
    const file = await call("review/file", { run, path });
    const [views, content] = [viewsOf(run, file), h("")];
    const show = (at) => fill(content, views[at][1]());
    show(0);
    const sizes = [...new Set([file.size_before, file.size_after].filter((bytes) => bytes !== null).map(size))].join(
      " → ",
    );
    const switcher =
      views.length > 1 &&
      segments(
        "View",
        views.map(([label], at) => [at, label]),
        0,
        show,
      );
    // The grid itself shows which rows and columns went.
    const losses = file.losses.filter((loss) => !["rows", "columns"].includes(loss.what));
    const worries = [file.damage, ...losses.map((loss) => loss.sentence)].filter(Boolean);
    const remarks = [
      file.moved_from && notice("info", h("span", `It was named ${oneLine(file.moved_from)}.`)),
      worries.filter((worry) => !told.includes(worry)).map((worry) => notice("warn", worry)),
      file.unchecked && notice("warn", `It was not looked into: ${file.unchecked}.`),
      file.notes.length > 0 &&
        notice(
          "info",
          file.notes.map((note) => h("p", capital(note))),
        ),
    ];
    return [
      h("header.detail-bar", h("h3.grow.wrapped", oneLine(path), " ", h("span.muted", sizes)), switcher),
      h(".stack.tight.alerts", remarks),
      content,
    ];
  });
}

/** A list of [label, function that draws it], the best first. */
function viewsOf(run, file) {
  const { path, kind, change } = file;
  const firstPage = kind === "pdf" && change === "modified" ? file.first_page - 1 : 0;
  const whole = (side) => previewOf((place) => call("review/preview", { run, path, side, ...place }), firstPage);
  const compared = () =>
    paged(
      (page) => call("review/pairs", { run, path, page }),
      (answer) => pairsTable(answer, file),
    );
  if (file.size_before === null && file.size_after === null) {
    return [
      [
        "",
        () => empty(kind === "folder" ? "folder" : "file", `This ${kind} is ${change}`, "It has no content to show."),
      ],
    ];
  }
  if (change === "deleted")
    return [["", () => [h(".alerts", notice("warn", "This file is deleted. Here is what it held.")), whole(0)]]];
  if (change === "added") return [["", kind === "archive" && file.has_pairs ? compared : () => whole(1)]];
  const sideBySide = () =>
    h(".beside", h("figure", h("figcaption", "Before"), whole(0)), h("figure", h("figcaption", "After"), whole(1)));
  const sides = [
    ["Before", () => whole(0)],
    ["After", () => whole(1)],
  ];
  if (kind === "picture") return [["", sideBySide]];
  if (kind === "pdf") return [["Pages", sideBySide], ...(file.has_pairs ? [["Text", compared]] : [])];
  if (file.has_pairs) return [["Changes", compared], ...(kind === "archive" ? [] : sides)];
  if (!file.tables.length) return sides.reverse();
  const views = [
    ["Whole sheet", () => sheets(run, file, true)],
    ["Changed rows", () => sheets(run, file, false)],
  ];
  if (!file.tables.some((table) => table.listed)) return [views[0], sides[0]];
  return [...(file.size_after > SMALL_TABLE ? views.reverse() : views), sides[0]];
}

function sheets(run, { path, tables }, whole) {
  const content = h("");
  const show = (at) => {
    const table = tables[at];
    const gone = table.change === "removed";
    const draw = (answer) =>
      answer.items.length
        ? grid(
            { columns: gone ? table.columns_before : table.columns, ...answer },
            table.change === "modified" ? table.added_columns : [],
          )
        : h("p.muted.padded", "No cell changed here. The whole sheet shows how it is now.");
    const { rows, stepper } = markedSheet(
      (page) => call("review/rows", { run, path, table: at, whole: whole && !gone, page }),
      draw,
    );
    fill(
      content,
      h(".chips.tally", tally(table), table.change === "modified" && table.listed > 0 && stepper),
      h(
        ".alerts",
        table.rows_left_out > 0 &&
          table.change === "modified" &&
          notice(
            "warn",
            `${count(table.rows_left_out, "more row")} changed too, and ${table.rows_left_out > 1 ? "are" : "is"} neither listed nor marked. The counts above are whole.`,
          ),
      ),
      rows,
    );
  };
  show(0);
  return [
    tables[0].sheet !== null &&
      h(
        ".sheet-tabs",
        segments(
          "Sheet",
          tables.map((table, at) => [at, table.sheet]),
          0,
          show,
        ),
      ),
    content,
  ];
}

const tally = (table) => [
  table.change !== "modified" &&
    badge(table.change === "added" ? "good" : "bad", table.change === "added" ? "New sheet" : "Removed sheet"),
  table.renamed_from && badge("info", `Was named ${table.renamed_from}`),
  table.cells_changed > 0 && badge("warn", `${count(table.cells_changed, "cell")} changed`),
  table.rows_added > 0 && badge("good", `${count(table.rows_added, "row")} added`),
  table.rows_removed > 0 && badge("bad", `${count(table.rows_removed, "row")} removed`),
  table.change === "modified" && [
    table.added_columns.map((name) => badge("good", `Column “${name}” added`)),
    table.removed_columns.map((name) => badge("bad", `Column “${name}” removed`)),
  ],
  table.rows_reordered && badge("info", "Rows reordered"),
  table.columns_reordered && badge("info", "Columns reordered"),
];
