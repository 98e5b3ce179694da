// Which files are ticked. It is "all but these" or "only these", so that ten thousand need not be listed.
// It outlasts a reload, or a file that was left out on purpose would be ticked again unnoticed.

import { h } from "../dom.js";

export class Selection {
  #key;

  constructor(key, onChange) {
    const { allBut = true, paths = [] } = JSON.parse(localStorage.getItem(key)) ?? {};
    this.#key = key;
    Object.assign(this, { allBut, paths: new Set(paths), onChange });
  }

  has = (path) => this.paths.has(path) !== this.allBut;
  size = (total) => (this.allBut ? total - this.paths.size : this.paths.size);

  get asArguments() {
    return { paths: [...this.paths], all_but: this.allBut };
  }

  setAll(ticked) {
    this.allBut = ticked;
    this.paths.clear();
    this.#changed();
  }

  box(path, label) {
    const onchange = () => {
      if (!this.paths.delete(path)) this.paths.add(path);
      this.#changed();
    };
    return h("input", {
      type: "checkbox",
      checked: this.has(path),
      "aria-label": `Include ${label}`,
      "data-path": path,
      onchange,
    });
  }

  #changed() {
    if (this.allBut && !this.paths.size) localStorage.removeItem(this.#key);
    else localStorage.setItem(this.#key, JSON.stringify({ allBut: this.allBut, paths: [...this.paths] }));
    this.onChange();
  }
}
