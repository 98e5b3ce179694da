// Where blocks lie, and the curves between them. Work flows downwards.

import { needsOf } from "./kinds.js";

export const WIDTH = 248;
export const GRID = 8;
const [MARGIN, COLUMN, ROW] = [40, 280, 216];

export const snapped = ({ x, y }) => ({
  x: Math.max(GRID, Math.round(x / GRID) * GRID),
  y: Math.max(2 * GRID, Math.round(y / GRID) * GRID),
});

/** Give each block that has no place one below those that it needs, clear of the others. */
export function placeNew(steps, places) {
  const visiting = new Set(); // a draft may hold a cycle
  const place = (name) => {
    if (places[name] || visiting.has(name)) return;
    visiting.add(name);
    const needs = needsOf(steps[name]).filter((need) => Object.hasOwn(steps, need));
    needs.forEach(place);
    const above = needs.map((need) => places[need]).filter(Boolean);
    const spot = { x: above[0]?.x ?? MARGIN, y: Math.max(MARGIN, ...above.map(({ y }) => y + ROW)) };
    const taken = Object.keys(steps)
      .map((other) => places[other])
      .filter(Boolean);
    while (taken.some(({ x, y }) => Math.abs(x - spot.x) < COLUMN && Math.abs(y - spot.y) < ROW - MARGIN))
      spot.x += COLUMN;
    places[name] = spot;
  };
  Object.keys(steps).forEach(place);
}

/** The first free row under all the blocks. */
export const below = (places) => ({ x: MARGIN, y: Math.max(MARGIN, ...places.map(({ y }) => y + ROW)) });

export function curve(from, to) {
  const bend = Math.max(36, Math.abs(to.y - from.y) / 2);
  return `M${from.x} ${from.y}C${from.x} ${from.y + bend} ${to.x} ${to.y - bend} ${to.x} ${to.y}`;
}
