// A whole file, a page at a time.

import { h } from "../dom.js";
import { capital } from "../format.js";
import { pager, segments } from "../parts/controls.js";
import { empty, load } from "../parts/feedback.js";
import { grid } from "./grid.js";

const scrolling = (content) => h(".scroll", { tabIndex: 0, role: "region", "aria-label": "Content" }, content);

const VIEWS = {
  sheet: (answer) =>
    answer.total
      ? grid({ ...answer, items: answer.items.map(([number, cells]) => ({ number, cells })) })
      : empty("table", "This sheet is empty", "It has no cells to show."),
  text: ({ items, size }, page) =>
    scrolling(
      h(
        "table.lines.mono",
        h(
          "tbody",
          items.map((line, at) => h("tr", h("td.line-number", page * size + at + 1), h("td", line))),
        ),
      ),
    ),
  document: ({ items }) => scrolling(h(".paper", items.map(block))),
  picture: ({ jpeg, total }, page) =>
    h(
      ".easel",
      h("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: total > 1 ? `Page ${page + 1}` : "The picture" }),
    ),
  none: ({ why }) => empty("file", "No preview", `${why} Open it in its own program.`),
};

function block({ label, rows, text, level }) {
  if (label) return h("small", capital(label));
  if (rows)
    return h(
      "table",
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell) => h("td", cell)),
          ),
        ),
      ),
    );
  return h(level ? "p.title" : "p", text);
}

/** `fetchPage` gets { sheet, page }. */
export function previewOf(fetchPage, firstPage = 0) {
  const element = h(".preview");
  const show = (sheet, wanted) =>
    load(
      element,
      async () => {
        const answer = await fetchPage({ sheet, page: wanted });
        // A PDF that has become shorter answers with its last page.
        const page = answer.kind === "picture" ? Math.min(wanted, answer.total - 1) : wanted;
        const tabs =
          answer.sheets?.length > 1 &&
          h(
            ".sheet-tabs",
            segments(
              "Sheet",
              answer.sheets.map((name, at) => [at, name]),
              sheet,
              (at) => show(at, 0),
            ),
          );
        const unit = { sheet: "Rows", text: "Lines", document: "Paragraphs", picture: "Page" }[answer.kind];
        return [
          tabs,
          VIEWS[answer.kind](answer, page),
          answer.total > 0 && pager(answer, page, (to) => show(sheet, to), unit),
          page < wanted && h("p.muted.foot", `It has no page ${wanted + 1}. This is its last.`),
        ];
      },
      "Reading the file",
    );
  return show(0, firstPage);
}
