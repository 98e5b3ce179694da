// Values in words.

import { h } from "./dom.js";

export const number = (n) => n.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** What people type, as a recipe may have it: "Month end" is Month-end, and "Due date" is due_date. */
export const recipeName = (text) => (text.normalize().match(/[\p{L}\p{N}_-]+/gu) ?? [text.trim()]).join("-");
export const keyName = (text) => {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (plain.match(/[\p{L}\p{N}_]+/gu) ?? [plain]).join("_");
};

/** A path on one line: a line break in a name must not pass for two files. */
export const oneLine = (path) => path.replace(/[\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1));
export const baseName = (path) => oneLine(path.split("/").pop() || path);
export const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export function size(bytes) {
  const step = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const amount = bytes / 1024 ** step;
  return `${amount.toFixed(step && amount < 10 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][step]}`;
}

export function duration(seconds) {
  const whole = Math.round(seconds);
  return whole < 120 ? `${Math.max(whole, 1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function when(time) {
  const date = new Date(time);
  if (date.toDateString() !== new Date().toDateString()) return date.toLocaleDateString([], { dateStyle: "medium" });
  return `Today, ${date.toLocaleTimeString([], { timeStyle: "short" })}`;
}

/** The command line's advice for what the Set-up screen does. */
export const RUN_SET_UP = /run `offline-agent setup`/;

/** One of our messages, with its `commands` set apart. */
export const prose = (message) =>
  message
    .split(RUN_SET_UP)
    .map((part, index) => [
      index > 0 && ["go to ", h("a", { href: "#/setup" }, "Set-up")],
      part.split("`").map((piece, at) => (at % 2 ? h("code", piece) : piece)),
    ]);
