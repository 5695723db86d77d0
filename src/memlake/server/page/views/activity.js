// The person's latest operations, each of which can be undone.

import { canWrite, get } from "../core/api.js";
import { h } from "../core/dom.js";
import { t, term } from "../core/words.js";
import { button, empty, heading, when } from "../parts/controls.js";
import { simpleView } from "../parts/loader.js";
import { askToUndo } from "../record/changes.js";

const SHOWN = 100;

export function activity() {
  const body = h("div");
  const title = heading(t("Activity"), t("Your latest changes in this project, from anywhere."));
  return simpleView(h("div.view", title, body), body, async (signal) => {
    const operations = await get("/operations", { limit: SHOWN }, signal);
    return operations.length ? h("ul.rows", operations.map(row)) : empty("activity", t("Nothing yet."));
  });
}

function row(operation) {
  const { id, name, size, door, deliberate, at } = operation;
  return h(
    "li.row.operation",
    h(
      "div.body",
      h("div", h("b", term(name)), ` · ${t("{n} memory|{n} memories", { n: size })}`),
      h(
        "div.labels",
        h("span", door),
        !deliberate && h("span.tag", t("automatic")),
        h("span.mono", id),
        when(at),
      ),
    ),
    canWrite() && button(t("Undo"), () => askToUndo(operation), { iconName: "undo", "data-stop": true }),
  );
}
