// A run's changes: the files on the left, one of them on the right, and the buttons that apply and undo.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName, capital, count, number, oneLine, parentOf } from "../format.js";
import { fileIcon, icon } from "../icons.js";
import { paged } from "../parts/controls.js";
import { action, badge, load, notice, toast } from "../parts/feedback.js";
import { fileDetail } from "./detail.js";
import { movesTable } from "./moves.js";
import { Selection } from "./selection.js";

const LEFT_ALONE_SHOWN = 20;
const MOVES = Symbol("the table of moves");

/** An element with `update(run)`, and the `headline` that it shows. */
export function reviewPanel(id, changed) {
  const [bar, alerts, body] = [h("header.review-bar"), h(".stack.tight.alerts"), h("")];
  const panel = h("section.card.review", { "aria-label": "Changes" }, bar, alerts, body);
  const every = h("input", {
    type: "checkbox",
    "aria-label": "Include every file",
    onchange: () => selection.setAll(every.checked),
  });
  let [run, overview, selection, lists, counting] = [null, null, null, [], 0];
  // Kept so that a reload does not hide a conflict.
  const leftAloneKey = () => `left alone ${id} ${run.checkpoint}`;

  const carryOut = (verb) =>
    action(async (event) => {
      // Undo appears where Apply was, so the second half of a double click would take it all back.
      if (event.detail > 1) return;
      const left = await call("review/carry_out", {
        run: id,
        checkpoint: run.checkpoint,
        do: verb,
        ...selection.asArguments,
      });
      const entries = Object.entries(left);
      sessionStorage.setItem(
        leftAloneKey(),
        JSON.stringify({ total: entries.length, first: entries.slice(0, LEFT_ALONE_SHOWN) }),
      );
      if (!entries.length) toast(verb === "apply" ? "Applied to your folder." : "Undone in your folder.");
      await Promise.all([redrawState(), changed()]);
    });
  const [apply, undo] = [carryOut("apply"), carryOut("undo")];

  async function drawChoice() {
    const { total, applied, headline } = overview;
    const ticked = selection.size(total);
    const state =
      applied === total
        ? "All of this is in your folder."
        : applied
          ? `${number(applied)} of ${number(total)} ${applied > 1 ? "are" : "is"} in your folder.`
          : "Not in your folder yet.";
    Object.assign(every, { checked: ticked === total, indeterminate: ticked > 0 && ticked < total });
    for (const box of body.querySelectorAll("[data-path]")) box.checked = selection.has(box.dataset.path);
    const turn = ++counting;
    const due = await call("review/ticked", { run: id, ...selection.asArguments });
    if (turn !== counting) return;
    const which = (n) => (n === total ? (total > 1 ? " all" : "") : n ? ` ${number(n)} of ${number(total)}` : "");
    const button = (selector, onclick, picture, verb, n) =>
      h(selector, { onclick, disabled: !n, "data-key": "act" }, icon(picture), verb + which(n));
    fill(
      bar,
      h(".grow", h("h2", headline), h("small", state, !ticked && " Tick the files to act on.")),
      (applied > 0 || due.undo > 0) && button("button", undo, "undo", "Undo", due.undo),
      applied < total && button("button.primary", apply, "check", "Apply", due.apply),
    );
  }

  function drawAlerts() {
    const left = JSON.parse(sessionStorage.getItem(leftAloneKey()));
    const more = (n) => n > 0 && h("p", `And ${number(n)} more.`);
    fill(
      alerts,
      left?.total > 0 &&
        notice("bad", [
          h("b", `${count(left.total, "file was", "files were")} left alone, so nothing of yours is lost.`),
          left.first.map(([path, why]) => h("p", h("code", oneLine(path)), " ", capital(why), ".")),
          more(left.total - left.first.length),
          h("p.muted", "To work on the files as they are now, give the goal again."),
        ]),
      overview.warnings.length > 0 &&
        notice("warn", [overview.warnings.map((warning) => h("p", warning)), more(overview.more_warnings)]),
    );
  }

  async function redrawState() {
    overview = await call("review/overview", { run: id });
    if (panel.headline !== overview.headline) {
      panel.headline = overview.headline;
      changed();
    }
    await drawChoice();
    drawAlerts();
    for (const list of lists) list?.reload();
  }

  async function browser() {
    lists = [];
    await redrawState();
    const [side, detail] = [h(".review-files"), h(".review-detail")];
    const openKey = `open ${id} ${run.checkpoint}`;
    let current = null;
    const show = (what) => {
      current = what;
      sessionStorage.setItem(openKey, what === MOVES ? "" : what);
      for (const line of side.querySelectorAll(".open")) line.setAttribute("aria-current", line.what === what);
      lists[1] = what === MOVES ? movesTable(id, selection) : null;
      fill(detail, lists[1] ?? fileDetail(id, what, overview.warnings));
    };
    const opener = (what, ...content) =>
      h("button.open", { what, "aria-current": what === current, onclick: () => show(what) }, content);
    const line = (file) =>
      h(
        ".file-line",
        selection.box(file.path, oneLine(file.path)),
        opener(
          file.path,
          file.kind === "folder" ? icon("folder") : fileIcon(file.path),
          h(
            "span.grow",
            { title: [oneLine(file.path), file.doings].filter(Boolean).join(": ") },
            h("span.clip", baseName(file.path)),
            h("small.clip", [oneLine(parentOf(file.path)), file.doings].filter(Boolean).join(" · ")),
          ),
          fileBadge(file),
        ),
      );
    const draw = ({ items }) => {
      if (current === null && items.length) show(items[0].path);
      return items.map(line);
    };
    lists[0] = paged((page) => call("review/files", { run: id, moved: false, page }), draw);
    const first = sessionStorage.getItem(openKey) || (overview.moved && MOVES);
    if (first) show(first);
    const moves =
      overview.moved > 0 &&
      h(
        ".file-line.moves-line",
        opener(MOVES, icon("arrow"), h("span.grow", "Moved or renamed"), badge("plain", number(overview.moved))),
      );
    const all = h("label.tick.every", every, count(overview.total, "change"));
    fill(side, all, moves, lists[0]);
    return overview.moved === overview.total
      ? h(".review-only", overview.total > 1 && all, detail)
      : h(".review-split", { class: overview.total === 1 && "single" }, side, detail);
  }

  panel.update = (now) => {
    const before = run;
    run = now;
    if (before?.checkpoint !== now.checkpoint) {
      selection = new Selection(`ticks ${id} ${now.checkpoint}`, () => drawChoice().catch(() => {}));
      fill(bar);
      load(fill(body), browser, "Comparing the files");
    } else if (before.stamp !== now.stamp && overview) redrawState().catch(() => {});
  };
  return panel;
}

function fileBadge({ change, applied, clashes, alarming }) {
  if (clashes) return badge("bad", "You changed it");
  if (applied) return badge("good", icon("check"), "Applied");
  if (alarming) return badge("warn", icon("alert"), "Look");
  return badge(...{ added: ["good", "New"], modified: ["info", "Edited"], deleted: ["bad", "Deleted"] }[change]);
}
