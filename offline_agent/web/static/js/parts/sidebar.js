import { call } from "../api.js";
import { h, redraw } from "../dom.js";
import { baseName } from "../format.js";
import { icon } from "../icons.js";
import { isActive, refresh, store } from "../store.js";
import { iconButton } from "./controls.js";
import { action, spinner } from "./feedback.js";
import { changeFolder } from "./folder-picker.js";

const PLACES = [
  ["work", "Work", "goal", ["queued", "run"]],
  ["history", "History", "clock", []],
  ["recipes", "Recipes", "recipe", ["canvas"]],
  ["memory", "Memory", "memory", []],
  ["setup", "Set-up", "setup", []],
];
const QUEUE_ENDED_SHOWN = 3;

export const titleOf = (ticket) => (ticket.kind === "recipe" ? `Recipe ${ticket.text}` : ticket.text);

export function drawSidebar(sidebar, screen, argument) {
  const ended = unseen(
    store.tickets.filter((ticket) => !isActive(ticket) && !ticket.cancelled && !ticket.by_watch),
    argument,
  );
  const queue = [...ended.slice(-QUEUE_ENDED_SHOWN), ...store.tickets.filter(isActive)].map((ticket) => ({
    id: ticket.id,
    title: titleOf(ticket),
    href: ticket.run ? `#/run/${ticket.run}` : `#/queued/${ticket.id}`,
    state: ticket.pending ? "asking" : ticket.error ? "failed" : ticket.state,
  }));
  redraw(sidebar, [screen, argument, store.folder, queue], () => [
    h("button.skip", { onclick: () => document.getElementById("main").focus() }, "Skip to the content"),
    h(
      "a.brand",
      { href: "#/work", "aria-label": "offline-agent" },
      h("img", { src: "icon.svg", alt: "" }),
      h("span", "offline-agent"),
    ),
    h(
      "button.folder-switch",
      { onclick: changeFolder, title: store.folder, "data-key": "folder" },
      icon("folder"),
      h("span.grow", h("small", "Folder"), h("b.clip", store.folder ? baseName(store.folder) : "Choose one")),
      icon("down"),
    ),
    h(
      "nav",
      { "aria-label": "Screens" },
      PLACES.map((place) => link(place, screen)),
    ),
    queue.length > 0 && h("section.queue", { "aria-label": "Queue" }, h("h2", "Queue"), queue.map(queued)),
    h(
      "footer",
      icon("shield"),
      h("span.grow", store.remote ? "Uses your model server" : "On this computer"),
      iconButton("theme", "Light or dark", switchTheme),
    ),
  ]);
}

/** Work that has ended stays in the queue until it has been on the screen. */
function unseen(tickets, onScreen) {
  const known = JSON.parse(localStorage.getItem("seen")) ?? [];
  const seen = tickets.filter(
    ({ id, run }) => known.includes(id) || (!document.hidden && [id, run].includes(onScreen)),
  );
  localStorage.setItem("seen", JSON.stringify(seen.map(({ id }) => id)));
  return tickets.filter((ticket) => !seen.includes(ticket));
}

function link([name, label, picture, also], screen) {
  const current = name === screen || also.includes(screen) ? "page" : null;
  return h("a", { href: `#/${name}`, "aria-current": current, "data-key": name }, icon(picture), h("span", label));
}

function queued({ id, title, href, state }) {
  const [mark, words] = {
    queued: [icon("clock"), "Waiting"],
    running: [spinner(), "Working"],
    asking: [icon("ask"), "Needs your answer"],
    failed: [icon("alert"), "Could not run"],
    ended: [icon("arrow"), "Ended: take a look"],
  }[state];
  const remove = action(() => call(state === "queued" ? "work/cancel" : "work/dismiss", { ticket: id }).then(refresh));
  return h(
    `.ticket.${state}`,
    h("a.grow", { href, title, "data-key": id }, mark, h("span.grow", h("span.clip", title), h("small", words))),
    !["running", "asking"].includes(state) && iconButton("close", "Take out of the queue", remove),
  );
}

function switchTheme() {
  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)").matches;
  // Back at the system's own choice, the page follows the system again.
  root.dataset.theme = root.dataset.theme ? "" : systemIsDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}
