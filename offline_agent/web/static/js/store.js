// What the server is doing, asked for over and over. An open stream for each tab would use up the browser's six connections.

import { call } from "./api.js";

const BUSY_MS = 400;
const IDLE_MS = 2000;
const listeners = new Set();
let timer;
let asked = 0;

export const store = { tickets: [], errands: {}, folder: null, lost: "", version: "" };
export const isActive = (ticket) => ticket.state !== "ended";

/** Call `listener` now and after each refresh, until the screen is left. */
export function subscribe(listener, signal) {
  if (signal?.aborted) return;
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  listener();
}

export async function refresh() {
  const turn = ++asked;
  const state = await call("work/state").catch((error) => ({ lost: error.message }));
  if (turn !== asked) return state;
  const wasLost = store.lost;
  Object.assign(store, { lost: "" }, state, { folder: store.folder });
  // A server that was started again does not know which folder this tab has open.
  if (wasLost && !store.lost && store.folder) await chooseFolder(store.folder).catch(() => {});
  const busy = store.tickets.some(isActive) || Object.values(store.errands).some((errand) => errand.running);
  clearTimeout(timer);
  timer = setTimeout(refresh, busy && !document.hidden ? BUSY_MS : IDLE_MS);
  for (const listener of [...listeners]) listener();
  return state;
}

/** Each tab has a folder of its own. */
export async function chooseFolder(path) {
  store.folder = await call("folders/choose", { path });
  sessionStorage.setItem("folder", store.folder);
}

export async function connect() {
  const state = await refresh();
  const folder = sessionStorage.getItem("folder") ?? state.folder;
  if (folder) await chooseFolder(folder).catch(() => sessionStorage.removeItem("folder"));
  document.addEventListener("visibilitychange", refresh);
}
