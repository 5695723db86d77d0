// What happened to a record, newest first.

import { h } from "../core/dom.js";
import { moment, t, term } from "../core/words.js";
import { section, when } from "../parts/controls.js";
import { wordDiff } from "../parts/text.js";

const plain = (value) => String(value ?? "–");

// The fields whose old and new values are worth a line, and how to write them.
const SHOWN = {
  kind: term,
  status: term,
  scope: term,
  category: plain,
  importance: plain,
  path: plain,
  at: moment,
};

export function historySection(changes) {
  const steps = changes.map(({ action, at, operation, record, changed }, index) => {
    const before = changes[index - 1]?.record;
    return h(
      "li",
      h(
        "div",
        h("b", term(action)),
        h("span.muted", ` · ${operation.actor} · ${operation.door} · `, when(at)),
      ),
      before && changed.map((name) => difference(name, before, record)),
    );
  });
  return section(t("History"), h("ol.history", steps.reverse()));
}

function difference(name, before, after) {
  if (name === "text" && after.kind !== "file") return h("div", wordDiff(before.text, after.text));
  const [old, fresh] = [before, after].map((record) => SHOWN[name]?.(record[name]));
  return old !== fresh && h("div.muted", `${term(name)}: ${old} → ${fresh}`);
}
