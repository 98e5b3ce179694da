// One run: its goals and answers, its progress while it works, and then its changes. All of it comes from the run's log.

import { call, Unreachable } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { duration, prose, when } from "../format.js";
import { icon } from "../icons.js";
import { composer } from "../parts/composer.js";
import { iconButton } from "../parts/controls.js";
import { action, busy, empty, notice } from "../parts/feedback.js";
import { failure, livePanel } from "../parts/live.js";
import { deleteRun, saveAsRecipe, saveReport } from "../parts/run-actions.js";
import { statusBadge } from "../parts/run-line.js";
import { turnView } from "../parts/turn.js";
import { reviewPanel } from "../review/panel.js";
import { chooseFolder, isActive, refresh, store, subscribe } from "../store.js";

const ENTRIES = 50;

export function runScreen(signal, id) {
  const [top, turns, work, trouble, changes] = [h("header.run-top"), h(".turns"), h(".stack"), h(".stack"), h("")];
  const page = h(".page.wide", busy("Opening the run"));
  const [panels, opened, followed] = [new Map(), new Map(), new Set()];
  const review = reviewPanel(id, refresh);
  const send = async (goal) => followed.add(await call("work/follow_up", { run: id, ...goal })) && refresh();
  const box = composer({
    draft: id,
    label: "Follow-up",
    placeholder: "Follow up, or say what to do differently",
    button: "Send",
    compact: true,
    send,
  });
  let [run, entries, reading, unreachable] = [null, ENTRIES, false, ""];

  async function update() {
    // A follow-up to changes that are applied starts a run of its own.
    const moved = store.tickets.find((ticket) => followed.has(ticket.id) && ticket.run !== id);
    if (moved) location.hash = `#/run/${moved.run}`;
    if (reading || moved) return;
    reading = true;
    // Taken first: the log that is read after it is then at least as far along.
    const tickets = store.tickets.filter((ticket) => ticket.run === id);
    try {
      const fresh = await call("runs/read", { run: id, stamp: run?.stamp ?? "", entries });
      if (!run) await open(fresh);
      run = fresh ?? run;
      draw(tickets);
    } catch (error) {
      // The banner tells of a server that has stopped, and what is on the screen is still true.
      if (!(error instanceof Unreachable)) giveUp(error.message);
    }
    reading = false;
  }

  function giveUp(why) {
    run = null;
    if (page.querySelector(":scope > .empty")) return;
    fill(
      page,
      empty("alert", "This run cannot be opened", prose(why), h("a.button", { href: "#/history" }, "History")),
    );
  }

  async function open({ workspace }) {
    if (signal.aborted) return;
    unreachable = await chooseFolder(workspace).then(
      () => "",
      () => `The folder ${workspace} cannot be reached. Put it back to see, apply or undo the changes.`,
    );
    fill(page, top, turns, work, trouble, changes, h(".dock", box));
  }

  function draw(tickets) {
    const active = tickets.filter(isActive);
    const working = run.status === "running" || active.some((ticket) => ticket.state === "running");
    redraw(top, [run.stamp, working], () => topBar(run, working));
    redraw(turns, [run.stamp, working, entries, active.length, review.headline], () =>
      run.turns.map((turn, index) => drawTurn(turn, index, working, active.length)),
    );
    for (const ticket of active) {
      followed.add(ticket.id);
      if (!panels.has(ticket.id)) panels.set(ticket.id, livePanel(ticket.id));
      panels.get(ticket.id).update(ticket, { isReading: run.from_goal && !run.turns.at(-1).understood });
    }
    const elsewhere = working && !tickets.length;
    redraw(work, [active.map((ticket) => ticket.id), elsewhere], ([ids]) => [
      ids.map((one) => panels.get(one)),
      elsewhere && h(".live", busy("Working. It was started outside this app, so answer or stop it there.")),
    ]);
    const last = active.length ? null : tickets.at(-1);
    const unheard = last && (last.correction || panels.get(last.id)?.unsent());
    redraw(trouble, [unreachable, last?.error, unheard], () => [
      unreachable && notice("warn", unreachable),
      last?.error && failure(last),
      unheard &&
        notice(
          "warn",
          "The run ended before it took in your correction.",
          h("button", { onclick: () => box.suggest(unheard) }, "Use it as a follow-up"),
        ),
    ]);
    const reviewable = run.changes > 0 && !working && !unreachable;
    redraw(changes, reviewable, () => reviewable && review);
    if (reviewable) review.update(run);
  }

  function drawTurn(turn, index, working, queued) {
    const isLast = index === run.turns.length - 1;
    const resume = action(() => call("work/resume", { run: id }).then(refresh));
    const next = isLast && !queued && whatNext(run, resume);
    const showEarlier = () => {
      entries *= 4;
      run.stamp = "";
      update();
    };
    // A run that was killed wrote no ending.
    const ending = turn.ending ?? (isLast && !working ? run : null);
    // The review's heading, right below, may be the very same sentence.
    const said = isLast && ending?.status === "done" && ending.answer === review.headline;
    const told = { ...turn, ending: said ? { ...ending, answer: "" } : ending };
    return turnView(told, { index, live: isLast && working, opened, showEarlier, next });
  }

  subscribe(update, signal);
  return page;
}

/** For a run that is not done: a hint, and a button. */
function whatNext({ status, from_goal: fromGoal }, resume) {
  if (!fromGoal)
    return [
      "The finished steps are kept. A recipe is run again from its start.",
      h("a.button", { href: "#/recipes" }, "Recipes"),
    ];
  if (status === "failed") return ["Say it another way below, or add what it was missing."];
  return [
    `The finished steps are kept. Resume to go on ${status === "budget" ? "with a fresh budget" : "from there"}.`,
    h("button.primary", { onclick: resume }, icon("play"), "Resume"),
  ];
}

function topBar(run, working) {
  const facts = [when(run.started), run.model, run.usage && duration(run.usage.seconds)].filter(Boolean).join(" · ");
  const savable = run.status === "done" && (run.model || !run.goals.length);
  return [
    statusBadge(working ? { status: "running" } : run),
    h("span.grow.muted", { title: `Run ${run.run_id}` }, facts),
    !working && [
      savable && h("button.quiet", { onclick: () => saveAsRecipe(run) }, icon("recipe"), "Save as recipe"),
      h("button.quiet", { onclick: action(() => saveReport(run)) }, icon("download"), "Report"),
      iconButton("trash", "Delete this run", () => deleteRun(run, () => (location.hash = "#/history"))),
    ],
  ];
}
