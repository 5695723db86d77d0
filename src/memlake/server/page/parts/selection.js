// Ticking several rows of a list, and the bar that acts on them together.

import { fill, h } from "../core/dom.js";
import { t } from "../core/words.js";
import { pin, remove } from "../record/changes.js";
import { button, iconButton } from "./controls.js";

export function selection() {
  const ids = new Set();
  const element = h("div.selection", { hidden: true, role: "toolbar" });
  const boxes = () => [...document.querySelectorAll(".tick input")];
  let anchor;

  function choose(chosen) {
    ids.clear();
    for (const id of chosen) ids.add(id);
    draw();
  }

  function draw() {
    for (const box of boxes()) box.checked = ids.has(box.value);
    element.hidden = !ids.size;
    const act = (action) => () => action([...ids]).then(() => choose([]));
    fill(
      element,
      h("b", t("{n} selected", { n: ids.size })),
      button(
        t("Pin"),
        act((all) => pin(all, true)),
        { iconName: "pin", "data-key": "p" },
      ),
      button(
        t("Unpin"),
        act((all) => pin(all, false)),
      ),
      button(t("Delete"), act(remove), { iconName: "delete", "data-key": "d" }),
      iconButton("close", t("Clear the selection"), () => choose([]), { "data-key": "Escape" }),
    );
    if (!ids.size) element.replaceChildren();
  }

  // With Shift, every row from the last one ticked.
  function onclick({ target: box, shiftKey }) {
    const shown = boxes().map(({ value }) => value);
    const here = shown.indexOf(box.value);
    const there = shiftKey && shown.includes(anchor) ? shown.indexOf(anchor) : here;
    for (const id of shown.slice(Math.min(here, there), Math.max(here, there) + 1)) {
      ids[box.checked ? "add" : "delete"](id);
    }
    anchor = box.value;
    draw();
  }

  function checkbox(id) {
    const attributes = {
      type: "checkbox",
      value: id,
      checked: ids.has(id),
      "aria-label": t("Select"),
      "data-key": "x",
    };
    return h("label.tick", h("input", { ...attributes, onclick }));
  }

  return { element, checkbox, choose };
}
