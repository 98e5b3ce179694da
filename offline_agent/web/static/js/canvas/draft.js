// A recipe while it is edited. The server makes each edit in the TOML text, and the browser keeps that until it is saved.

import { call } from "../api.js";
import { toast } from "../parts/feedback.js";
import { isTable, KINDS, needsOf } from "./kinds.js";

const BLANK = "version = 1\n";

export const set = (place, value) => ({ do: "set", place, value });
export const remove = (place) => ({ do: "remove", place });

export class Draft {
  selected = null;
  blocks = {};
  /** It grows when the inspector's fields no longer match the text, as after an undo. */
  shape = 0;
  #listeners = [];
  #earlier = [];
  #pending = Promise.resolve();
  #lastTyped = null;

  static async open(name) {
    const draft = new Draft();
    const kept = JSON.parse(localStorage.getItem(`recipe ${name}`));
    draft.name = name;
    draft.saved = kept?.saved ?? (await draft.#stored());
    draft.places = JSON.parse(localStorage.getItem(`places ${name}`)) ?? {};
    await draft.#become(kept?.text ?? draft.saved);
    return draft;
  }

  get steps() {
    return Object.fromEntries(
      Object.entries(isTable(this.table?.steps) ? this.table.steps : {}).filter(([, step]) => isTable(step)),
    );
  }
  get isChanged() {
    return this.text !== this.saved;
  }
  get isBlank() {
    return this.text === BLANK;
  }
  get canUndo() {
    return this.#earlier.length > 0;
  }

  mistakesOf(name) {
    return this.mistakes.filter(({ place }) => (place[0] === "steps" ? (place[1] ?? null) : null) === name);
  }

  listen(listener) {
    this.#listeners.push(listener);
    listener();
  }

  select(name) {
    this.selected = name;
    this.#tell();
  }

  showRun(ticket) {
    // A run that was stopped never says that its step ended.
    const settled = ([, block]) => ticket.state !== "ended" || block.state !== "running";
    this.blocks = Object.fromEntries(Object.entries(ticket?.blocks ?? {}).filter(settled));
    this.#tell();
  }

  /** `edits` is a function, because it must see what the edits before it have made. Typing in one field undoes as one. */
  edit(edits, { typed = null, then } = {}) {
    return this.#inTurn(async () => {
      await this.#change(this.text, edits(), typed);
      then?.();
    }, !typed);
  }

  retype(text) {
    return this.#inTurn(() => this.#change(text, [], "source"));
  }

  undo() {
    this.#lastTyped = null;
    return this.#inTurn(() => this.canUndo && this.#become(this.#earlier.pop()));
  }

  discard() {
    return this.#inTurn(async () => this.#change((this.saved = await this.#stored()), [], null));
  }

  add(kind, place) {
    let name;
    const edits = () => {
      for (let n = 1; (name = n > 1 ? `${kind}_${n}` : kind) in this.steps; n++);
      return [
        set(["steps", name], {}),
        ...Object.entries(KINDS[kind].start).map(([key, value]) => set(["steps", name, key], value)),
      ];
    };
    return this.edit(edits, { then: () => this.move((this.selected = name), place) });
  }

  delete(name) {
    const freed = () => Object.entries(this.steps).filter(([, step]) => needsOf(step).includes(name));
    return this.edit(() => [...freed().map(([other]) => this.#wiring(name, other, false)), remove(["steps", name])]);
  }

  rename(old, name) {
    const then = () => this.move((this.selected = name), this.places[old]);
    return this.edit(() => [{ do: "rename", place: ["steps", old], value: name }], { then });
  }

  wire(from, to, joined) {
    return this.edit(() => [this.#wiring(from, to, joined)]);
  }

  /** The format has no key for where a block lies, so that stays in the browser. */
  move(name, place) {
    this.places[name] = place;
    localStorage.setItem(`places ${this.name}`, JSON.stringify(this.places));
  }

  async requireSound() {
    await this.#pending;
    const [first] = this.mistakes;
    if (!first) return;
    this.select(first.place[0] === "steps" ? (first.place[1] ?? null) : null);
    throw new Error(Object.keys(this.steps).length ? "Mend the marked mistakes first." : "Add a step first.");
  }

  async save(name) {
    await this.requireSound();
    await call("recipes/save", { name, text: this.text, replaces: name === this.name ? this.saved : null });
    localStorage.setItem(`places ${name}`, JSON.stringify(this.places));
    if (!this.name) localStorage.removeItem("places ");
    this.saved = this.text;
    this.#keep();
    this.#tell();
  }

  #wiring(from, to, joined) {
    const needs = [...needsOf(this.steps[to]).filter((need) => need !== from), ...(joined ? [from] : [])];
    return needs.length ? set(["steps", to, "needs"], needs) : remove(["steps", to, "needs"]);
  }

  #stored() {
    return this.name ? call("recipes/source", { name: this.name }) : BLANK;
  }

  #inTurn(work, reshapes = true) {
    this.#pending = this.#pending
      .then(work)
      .catch((error) => toast(error.message, "bad"))
      .then(() => {
        this.shape += reshapes;
        this.#tell();
      });
    return this.#pending;
  }

  async #change(text, edits, typed) {
    const before = this.text;
    await this.#become(text, edits);
    if (this.text !== before && !(typed && typed === this.#lastTyped)) this.#earlier.push(before);
    this.#lastTyped = typed;
  }

  async #become(text, edits = []) {
    Object.assign(this, await call("recipes/edit", { text, edits }));
    this.#keep();
  }

  #keep() {
    if (this.isChanged)
      localStorage.setItem(`recipe ${this.name}`, JSON.stringify({ text: this.text, saved: this.saved }));
    else localStorage.removeItem(`recipe ${this.name}`);
  }

  #tell() {
    if (!Object.hasOwn(this.steps, this.selected)) this.selected = null;
    for (const listener of this.#listeners) listener();
  }
}
