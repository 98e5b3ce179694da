// Work that waits or is under way: what it is doing, and the ways to answer, correct and stop it.

import { call } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { count, duration } from "../format.js";
import { icon } from "../icons.js";
import { isActive, refresh, store } from "../store.js";
import { action, notice, spinner } from "./feedback.js";
import { titleOf } from "./sidebar.js";
import { commandView, stepName } from "./turn.js";

const SLOW_READING_SECONDS = 45;

/** The sentences or the script in a reply that is being written, without the JSON around them. */
function inWords(reply) {
  if (!reply.startsWith("{")) return reply;
  const [decision, ...body] = reply.split("\n");
  const sentences = [...decision.matchAll(/"(?:task|notes|quote|text)": "((?:[^"\\]|\\.)*)/g)];
  const lines = [...sentences.map(([, text]) => text.replaceAll('\\"', '"')), ...body];
  return lines.filter((line) => !line.startsWith("```")).join("\n");
}

/** An element with `update(ticket)` and `unsent()`. Its parts are redrawn apart, so that streaming text disturbs no typing. */
export function livePanel(id) {
  const send = (name, args = () => ({})) => action(() => call(`work/${name}`, { ticket: id, ...args() }).then(refresh));
  const [status, writing, early, request, correcting] = [
    h(".row.wrap"),
    h("pre.writing", { "aria-hidden": "true" }),
    h(""),
    h(""),
    h(""),
  ];
  const clock = h("span.muted");
  const panel = h("section.live", { "aria-label": "Progress" }, status, correcting, early, request, writing);

  function correct() {
    const words = h("input.grow", {
      "aria-label": "What you meant",
      placeholder: "What did you mean?",
      required: true,
    });
    const onsubmit = action(async () => {
      await call("work/correct", { ticket: id, words: words.value });
      fill(correcting);
      await refresh();
    });
    fill(correcting, h("form.row", { onsubmit }, words, h("button.primary", "Send")));
    words.focus();
  }

  /** Unless the user is at something else. Not on Allow itself, which a key that was meant for the page would press. */
  function offerKeyboard() {
    if (document.activeElement.matches("body, main")) request.querySelector("[data-first]")?.focus();
  }

  panel.update = (ticket, { isReading = false } = {}) => {
    const queued = ticket.state === "queued";
    redraw(status, [activity(ticket, isReading), ticket.cancelled], ([words]) => [
      ticket.pending ? icon("ask") : queued ? icon("clock") : spinner(),
      h("span.grow.strong", { role: "status" }, words),
      clock,
      !queued &&
        !ticket.pending &&
        ticket.kind !== "recipe" &&
        h("button.quiet", { onclick: correct, "data-key": "correct" }, icon("pencil"), "Correct it"),
      h(
        "button",
        { onclick: send("cancel"), disabled: ticket.cancelled, "data-key": "stop" },
        icon(queued ? "close" : "stop"),
        queued ? "Cancel" : "Stop",
      ),
    ]);
    fill(clock, ticket.began && !ticket.pending && duration(Date.now() / 1000 - ticket.began));
    const written = inWords(ticket.writing);
    redraw(writing, written, () => h("span", written));
    writing.hidden = !written;
    redraw(early, ticket.proposal, (proposal) => proposal && firstResult(proposal, send));
    redraw(request, ticket.pending, (pending) => {
      if (pending) requestAnimationFrame(offerKeyboard);
      return pending && (pending.command ? approval : question)(pending, send);
    });
    panel.classList.toggle("asking", Boolean(ticket.pending));
  };
  panel.unsent = () => correcting.querySelector("input")?.value;
  return panel;
}

function activity(ticket, isReading) {
  if (ticket.cancelled) return "Stopping after the step at hand";
  if (ticket.pending) return ticket.pending.command ? "May it do this?" : "It has a question";
  if (ticket.state === "queued") {
    const active = store.tickets.filter(isActive);
    const ahead = active.findIndex((other) => other.id === ticket.id);
    const waiting = ticket.run ? `“${titleOf(ticket)}” is waiting` : "Waiting";
    const asking = active.find((other) => other.pending);
    if (asking) return `${waiting} until you answer “${titleOf(asking)}”`;
    return `${waiting} ${ahead > 0 ? `behind ${count(ahead, "other goal")}` : "in the queue"}`;
  }
  if (!ticket.run) return "Making a private copy of the folder";
  if (ticket.correction) return "Taking in your correction";
  if (!isReading) return "Working on a private copy";
  const isSlow = Date.now() / 1000 - ticket.began > SLOW_READING_SECONDS;
  return `Reading your goal and your files${isSlow ? ". After an update, the first goal can take a few minutes." : ""}`;
}

function firstResult({ answer, changes }, send) {
  return h(
    ".stack",
    h("span.strong", "A first result. Another attempt is now trying to confirm it."),
    answer && h("p.answer-text", answer),
    changes && h("pre", changes),
    h(".row", h("button", { onclick: send("take"), "data-key": "take" }, icon("check"), "Take it as it is")),
  );
}

function question({ id, text }, send) {
  const reply = h("input.grow", {
    "aria-label": "Your answer",
    placeholder: "Your answer",
    required: true,
    "data-first": "",
  });
  const onsubmit = send("answer", () => ({ id, text: reply.value }));
  return h("form.stack", { onsubmit }, h("p.answer-text", text), h(".row", reply, h("button.primary", "Answer")));
}

function approval({ id, command, risky }, send) {
  const advice = h("input.grow", { "aria-label": "What to do instead", placeholder: "Or say what to do instead" });
  const allow = h(
    "button.primary",
    { type: "button", onclick: send("approve", () => ({ id })) },
    icon("check"),
    "Allow",
  );
  return h(
    "form.stack",
    { onsubmit: send("refuse", () => ({ id, advice: advice.value })) },
    h("p", stepName(command.name, { done: false }), !risky && h("span.muted", ", on the private copy")),
    commandView(command),
    risky && notice("warn", "This acts outside the sandbox, and cannot be undone."),
    h(".row.wrap.choices", { tabIndex: -1, role: "group", "aria-label": "Allow or refuse", "data-first": "" }, allow, h("button", "Refuse"), advice),
  );
}

/** Work that could not start, with the reason. */
export function failure(ticket) {
  const retry = action(async () => {
    const again = await call("work/retry", { ticket: ticket.id });
    await refresh();
    if (!ticket.run) location.replace(`#/queued/${again}`);
  });
  return notice(ticket.cancelled ? "info" : "bad", ticket.error, h("button", { onclick: retry }, "Try again"));
}
