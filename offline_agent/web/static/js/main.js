// The frame, and which screen an address stands for. A screen gets a signal that fires when it is left.

import { fill, h, redraw } from "./dom.js";
import { notice } from "./parts/feedback.js";
import { drawSidebar } from "./parts/sidebar.js";
import { canvasScreen } from "./screens/canvas.js";
import { historyScreen } from "./screens/history.js";
import { memoryScreen } from "./screens/memory.js";
import { queuedScreen } from "./screens/queued.js";
import { recipesScreen } from "./screens/recipes.js";
import { runScreen } from "./screens/run.js";
import { setupScreen } from "./screens/setup.js";
import { workScreen } from "./screens/work.js";
import { connect, store, subscribe } from "./store.js";

const SCREENS = {
  work: workScreen,
  queued: queuedScreen,
  run: runScreen,
  history: historyScreen,
  recipes: recipesScreen,
  canvas: canvasScreen,
  memory: memoryScreen,
  setup: setupScreen,
};
const main = document.getElementById("main");
let leaving;

function place() {
  const [name, argument = ""] = location.hash.slice(2).split("/");
  return [Object.hasOwn(SCREENS, name) ? name : "work", decodeURIComponent(argument)];
}

function show() {
  leaving?.abort();
  document.querySelector("dialog")?.close();
  document.querySelector("#toasts .bad")?.remove();
  leaving = new AbortController();
  const [name, argument] = place();
  fill(main, SCREENS[name](leaving.signal, argument));
  main.scrollTop = 0;
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  drawFrame();
}

function drawFrame() {
  const [name] = place();
  drawSidebar(document.getElementById("sidebar"), ...place());
  const unready = name !== "setup" && store.errands.ready?.error;
  redraw(document.getElementById("banner"), [store.lost, unready], () => {
    if (store.lost) return notice("bad", store.lost);
    return unready && notice("warn", "Goals cannot run yet.", h("a.button", { href: "#/setup" }, "Finish set-up"));
  });
  document.body.classList.toggle("lost", Boolean(store.lost));
  const waiting = !store.lost && store.tickets.some((ticket) => ticket.pending);
  document.title = waiting ? "Needs your answer · offline-agent" : "offline-agent";
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
await connect();
if (!location.hash && store.errands.ready?.error) history.replaceState(null, "", "#/setup");
addEventListener("hashchange", show);
addEventListener("folderchange", show);
subscribe(drawFrame);
show();
