import { h } from "../dom.js";
import { icon } from "../icons.js";
import { action } from "./feedback.js";

/** `content` gets the function that closes it. */
export function openDialog(title, content, { wide = false } = {}) {
  const dialog = h("dialog", { class: wide && "wide", "aria-label": title, onclose: () => dialog.remove() });
  const close = () => dialog.close();
  const cross = h("button.quiet.square", { "aria-label": "Close", onclick: close }, icon("close"));
  dialog.append(h("header", h("h2.grow.clip", title), cross), content(close));
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && close());
  document.body.append(dialog);
  dialog.showModal();
}

/** A form that stays open, with the reason, until `submit` succeeds. */
export function formDialog(title, fields, label, submit, { danger = false } = {}) {
  openDialog(title, (close) => {
    const problem = h("");
    const onsubmit = action(() => submit().then(close), problem);
    const cancel = h("button", { type: "button", onclick: close, autofocus: danger }, "Cancel");
    const buttons = h(".row.end", cancel, h(danger ? "button.danger" : "button.primary", label));
    return h("form.stack.padded", { onsubmit }, fields, problem, buttons);
  });
}

export const confirmDialog = (title, text, label, submit) =>
  formDialog(title, h("p", text), label, submit, { danger: true });
