// Modal dialogs. The browser keeps the focus inside one, and gives it back afterwards.

import { h } from "../core/dom.js";
import { t } from "../core/words.js";
import { button, iconButton } from "./controls.js";

export function openDialog(title, ...content) {
  const close = iconButton("close", t("Close"), () => dialog.close());
  const attributes = { "aria-label": title, onclose: () => dialog.remove() };
  const dialog = h("dialog.card", attributes, h("header", h("h2", title), close), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to whether the person agreed. */
export function confirm(question, detail, verb) {
  const agree = button(verb, () => dialog.close("yes"), { class: "primary", autofocus: true });
  const buttons = h(
    "footer",
    button(t("Cancel"), () => dialog.close()),
    agree,
  );
  const dialog = openDialog(question, h("p.muted", detail), buttons);
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")),
  );
}
