// Which files are ticked. It is "all but these" or "only these", so that ten thousand need not be listed.

import { h } from "../dom.js";

export class Selection {
  allBut = true;
  paths = new Set();

  constructor(onChange) {
    this.onChange = onChange;
  }

  has = (path) => this.paths.has(path) !== this.allBut;
  size = (total) => (this.allBut ? total - this.paths.size : this.paths.size);

  setAll(ticked) {
    this.allBut = ticked;
    this.paths.clear();
    this.onChange();
  }

  box(path, label) {
    const onchange = () => {
      if (!this.paths.delete(path)) this.paths.add(path);
      this.onChange();
    };
    return h("input", {
      type: "checkbox",
      checked: this.has(path),
      "aria-label": `Include ${label}`,
      "data-path": path,
      onchange,
    });
  }
}
