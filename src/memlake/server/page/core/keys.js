// Keyboard shortcuts. A control claims a key with `data-key`.

import { openDialog } from "../parts/dialog.js";
import { h } from "./dom.js";
import { move } from "./focus.js";
import { t } from "./words.js";

const SHORTCUTS = [
  [["/"], t("Search")],
  [["j", "k"], t("Next or previous")],
  [["Enter"], t("Open")],
  [["x"], t("Select")],
  [["n"], t("New memory")],
  [["e"], t("Edit")],
  [["p"], t("Pin")],
  [["d"], t("Delete")],
  [["u"], t("Undo")],
  [["1–7"], t("Go to a view")],
  [["Esc"], t("Close")],
];

export function showKeys() {
  const rows = SHORTCUTS.map(([keys, meaning]) => [
    h(
      "dt",
      keys.map((key) => h("kbd", key)),
    ),
    h("dd", meaning),
  ]);
  openDialog(t("Keyboard shortcuts"), h("dl.facts", rows));
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (!document.querySelector("dialog[open]") && handle(event)) event.preventDefault();
  });
}

function handle({ key, target, repeat }) {
  if (target.matches("[type=search]") && ["ArrowDown", "Enter", "Escape"].includes(key)) {
    target.blur();
    return key === "Escape" || move(1);
  }
  if (target.matches("input:not([type=checkbox]), textarea, select")) return false;
  const inList = target.matches("[data-stop]");
  if (key === "Enter" && target.matches(".row[aria-current][data-id] [data-stop]")) return enterPanel();
  if (key === "j" || (key === "ArrowDown" && inList)) return move(1);
  if (key === "k" || (key === "ArrowUp" && inList)) return move(-1);
  return !repeat && press(key); // a held key must not delete one record after another
}

// Otherwise Tab would reach the open record's links only after every row.
function enterPanel() {
  document.querySelector(".panel").focus();
  return true;
}

// A selection comes first, then the row in focus, the open record and the rest of the page.
function press(key) {
  const scopes = [".selection:not([hidden])", ".row:focus-within", ".panel:not([hidden])", "body"];
  const control = scopes
    .map((scope) => document.querySelector(`${scope} [data-key="${CSS.escape(key)}"]`))
    .find(Boolean);
  if (control?.matches("[type=search]")) control.focus();
  else control?.click();
  return Boolean(control);
}
