// Text before and after, side by side.

import { h } from "../dom.js";

export function pairsTable({ items }, { kind }) {
  const side = (pieces, number, same, tag) => [
    h("td.line-number", number),
    h(
      "td",
      { class: !same && (pieces ? tag : "absent") },
      pieces?.map((piece, at) => (at % 2 ? piece && h(tag, piece) : piece)),
    ),
  ];
  const row = ({ sides: [before, after], numbers, same }) =>
    before || after
      ? h("tr", side(before, numbers[0], same, "del"), side(after, numbers[1], same, "ins"))
      : h("tr.gap", h("td", { colSpan: 4 }, "⋯"));
  const numbered = items.some(({ numbers }) => numbers.some(Boolean));
  const unit = h("th.line-number", { pdf: "Page", slides: "Slide" }[kind]);
  const head = h("thead", h("tr", unit, h("th", "Before"), unit.cloneNode(true), h("th", "After")));
  const classes = `${["text", "table"].includes(kind) ? "mono" : "paragraphs"} ${numbered ? "" : "unnumbered"}`;
  return h(
    ".scroll",
    { tabIndex: 0, role: "region", "aria-label": "Before and after" },
    h("table.pairs", { class: classes }, head, h("tbody", items.map(row))),
  );
}
