// A goal that has no run yet. As soon as it has one, that is shown.

import { h, redraw } from "../dom.js";
import { empty } from "../parts/feedback.js";
import { failure, livePanel } from "../parts/live.js";
import { titleOf } from "../parts/sidebar.js";
import { isActive, store, subscribe } from "../store.js";

export function queuedScreen(signal, id) {
  const [page, panel] = [h(".page"), livePanel(id)];
  const another = () =>
    h("p.muted", "You can ", h("a", { href: "#/work" }, "give another goal"), " meanwhile. It waits its turn.");
  const gone = () =>
    empty(
      "clock",
      "This is no longer in the queue",
      "If it ran, the history has it.",
      h("a.button", { href: "#/history" }, "History"),
    );
  subscribe(() => {
    const ticket = store.tickets.find((one) => one.id === id);
    if (ticket?.run) return location.replace(`#/run/${ticket.run}`);
    if (ticket) panel.update(ticket);
    redraw(page, ticket && [isActive(ticket), ticket.error], () =>
      ticket ? [h("h1.goal", titleOf(ticket)), isActive(ticket) ? [panel, another()] : failure(ticket)] : gone(),
    );
  }, signal);
  return page;
}
