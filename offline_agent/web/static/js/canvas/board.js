// Blocks that are dragged, and wires that are drawn between them. The inspector does all the same by keyboard.

import { fill, h, redraw, svg } from "../dom.js";
import { icon } from "../icons.js";
import { iconButton } from "../parts/controls.js";
import { empty } from "../parts/feedback.js";
import { blockFace } from "./block.js";
import { drag } from "./drag.js";
import { KINDS, needsOf } from "./kinds.js";
import { below, curve, GRID, placeNew, snapped, WIDTH } from "./layout.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const editSelected = () => document.querySelector(".side :is(textarea, select, input)")?.focus();

export function board(draft) {
  const [wires, cutters, hint] = [svg("svg", { class: "wires" }), h(""), h(".hint")];
  const sheet = h(
    ".sheet",
    { onpointerdown: (event) => event.target === sheet && draft.select(null) },
    wires,
    cutters,
    hint,
  );
  const blocks = new Map();
  const resized = new ResizeObserver(drawWires);
  const at = (event) => {
    const { left, top } = sheet.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const inlet = (name) => ({ x: draft.places[name].x + WIDTH / 2, y: draft.places[name].y });
  const outlet = (name) => ({ x: inlet(name).x, y: inlet(name).y + blocks.get(name).offsetHeight });

  function draw() {
    const { steps } = draft;
    placeNew(steps, draft.places);
    for (const [name, block] of blocks) {
      if (Object.hasOwn(steps, name)) continue;
      block.remove();
      blocks.delete(name);
    }
    for (const [name, step] of Object.entries(steps)) {
      if (!blocks.has(name)) blocks.set(name, sheet.appendChild(newBlock(name)));
      const [block, mistakes, run] = [blocks.get(name), draft.mistakesOf(name), draft.blocks[name]];
      redraw(block.firstChild, { name, step, mistakes, run }, blockFace);
      block.className = `block ${mistakes.length ? "failed" : (run?.state ?? "")}`;
      block.setAttribute("aria-current", draft.selected === name);
      Object.assign(block.style, { left: `${draft.places[name].x}px`, top: `${draft.places[name].y}px` });
    }
    redraw(hint, [blocks.size, !draft.table], () => {
      if (!draft.table)
        return empty("alert", "The text is not valid TOML", "Mend it under TOML, or undo the last edit.");
      return (
        !blocks.size &&
        empty(
          "recipe",
          "Start with a step",
          "Drag one in from above, or click it. Then drag from a block's dot to the block that comes after it.",
        )
      );
    });
    drawWires();
  }

  function drawWires() {
    const pairs = Object.entries(draft.steps).flatMap(([to, step]) => needsOf(step).map((from) => [from, to]));
    const lines = pairs
      .filter((pair) => pair.every((name) => blocks.has(name)))
      .map(([from, to]) => [from, to, outlet(from), inlet(to)]);
    fill(
      wires,
      lines.map(([, , start, end]) => svg("path", { d: curve(start, end) })),
    );
    redraw(cutters, lines, () =>
      lines.map(([from, to, start, end]) => {
        const cut = iconButton("close", `Remove the wire from ${from} to ${to}`, () => draft.wire(from, to, false), {
          class: "cutter",
        });
        Object.assign(cut.style, { left: `${(start.x + end.x) / 2}px`, top: `${(start.y + end.y) / 2}px` });
        return cut;
      }),
    );
    const places = [...blocks.keys()].map((name) => draft.places[name]);
    sheet.style.minWidth = `${Math.max(0, ...places.map(({ x }) => x + WIDTH + 40))}px`;
    sheet.style.height = `${below(places).y + 80}px`;
  }

  function newBlock(name) {
    const moveTo = (place) => {
      draft.move(name, snapped(place));
      draw();
    };
    const carry = (press) => {
      const [grip, start] = [at(press), draft.places[name]];
      const move = (event) => moveTo({ x: start.x + at(event).x - grip.x, y: start.y + at(event).y - grip.y });
      drag(press, { move, drop: move });
    };
    const onkeydown = (event) => {
      const [way, { x, y }] = [ARROWS[event.key], draft.places[name]];
      if (way) moveTo({ x: x + 2 * GRID * way[0], y: y + 2 * GRID * way[1] });
      else if (event.key === "Delete" || event.key === "Backspace") draft.delete(name);
      else if (event.key === "Enter") editSelected();
      else return;
      event.preventDefault();
    };
    const port = h("span.port.out", {
      title: "Drag to the step that comes after this one",
      onpointerdown: (press) => pullWire(name, press),
    });
    const attributes = {
      tabIndex: 0,
      role: "group",
      "aria-label": `Step ${name}`,
      "data-step": name,
      onfocus: () => draft.select(name),
      onkeydown,
    };
    const block = h("", attributes, h(".face", { onpointerdown: carry }), h("span.port.in"), port);
    resized.observe(block);
    return block;
  }

  function pullWire(from, press) {
    const loose = svg("path", { class: "loose" });
    const move = (event) => wires.appendChild(loose).setAttribute("d", curve(outlet(from), at(event)));
    const drop = (event) => {
      const to = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-step]")?.dataset.step;
      if (to && to !== from) draft.wire(from, to, true);
    };
    drag(press, { move, drop, end: () => loose.remove() });
  }

  function paletteButton([kind, { label, about }]) {
    const add = async (place) => {
      await draft.add(kind, place);
      blocks.get(draft.selected)?.scrollIntoView({ block: "nearest" });
      editSelected();
    };
    const onpointerdown = (press) => {
      const ghost = h(".ghost", h(`span.kind.${kind}`, icon(kind)), label);
      const move = (event) =>
        Object.assign(document.body.appendChild(ghost).style, {
          left: `${event.clientX}px`,
          top: `${event.clientY}px`,
        });
      const drop = (event) => {
        if (sheet.contains(document.elementFromPoint(event.clientX, event.clientY)))
          add(snapped({ x: at(event).x - WIDTH / 2, y: at(event).y - 24 }));
      };
      drag(press, { move, drop, end: () => ghost.remove() });
    };
    const onclick = () => add(below([...blocks.keys()].map((name) => draft.places[name])));
    return h("button", { title: about, onpointerdown, onclick }, h(`span.kind.${kind}`, icon(kind)), label);
  }

  const tidy = () => {
    for (const name of Object.keys(draft.places)) draft.move(name, undefined);
    draw();
  };
  draft.listen(draw);
  const palette = h(
    ".palette",
    { role: "group", "aria-label": "Add a step" },
    Object.entries(KINDS).map(paletteButton),
    h("span.grow"),
    h("button.quiet", { onclick: tidy }, "Tidy up"),
  );
  return h("section.board", palette, h(".scroller", sheet));
}
