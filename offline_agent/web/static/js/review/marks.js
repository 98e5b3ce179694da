// A changed sheet, with a way from each change to the next. In a wide or long one, most lie out of sight.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { paged } from "../parts/controls.js";

const MARKS = "tr.added > th, tr.removed > th, td.edited, td.new";

/** `fetchPage` gets null at first. It answers with its `page`, and with the `next` one that has a change. */
export function markedSheet(fetchPage, draw) {
  let [next, at, stepping] = [null, -1, false];
  const marks = () => [...rows.querySelectorAll(MARKS)];

  function drawPage(answer) {
    [next, at] = [answer.next === answer.page ? null : answer.next, -1];
    requestAnimationFrame(() => {
      if (marks().length) (stepping ? step : reveal)(marks()[0]);
      stepping = false;
    });
    return draw(answer);
  }

  function step() {
    const all = marks();
    if (at + 1 >= all.length && next !== null) {
      stepping = true;
      return rows.turn(next);
    }
    if (!all.length) return;
    all[at]?.removeAttribute("aria-current");
    at = (at + 1) % all.length;
    all[at].setAttribute("aria-current", true);
    reveal(all[at]);
    all[at].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const rows = paged(fetchPage, drawPage, "Rows", null);
  return { rows, stepper: h("button.quiet", { onclick: step }, icon("down"), "Next change") };
}

/** Scroll the sheet, but not the page, until the cell is clear of the headings that stay in view. */
function reveal(cell) {
  const frame = cell.closest(".scroll");
  const fixed = [...frame.querySelectorAll("thead tr > *")].findLast((head) => getComputedStyle(head).left !== "auto");
  const [own, outer, corner] = [cell, frame, fixed].map((one) => one.getBoundingClientRect());
  if (own.top < corner.bottom || own.bottom > outer.bottom) frame.scrollTop += own.top - outer.top - outer.height / 3;
  if (cell.matches("th")) frame.scrollLeft = 0;
  else if (own.left < corner.right || own.right > outer.right)
    frame.scrollLeft += (own.left + own.right - corner.right - outer.right) / 2;
}
