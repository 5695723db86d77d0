// The turns around the one that a record came from.

import { h } from "../core/dom.js";
import { viewLink } from "../core/router.js";
import { t, term } from "../core/words.js";
import { section } from "../parts/controls.js";
import { excerpt, prose } from "../parts/text.js";
import { recordLink } from "./row.js";

export function conversationSection(record, turns) {
  if (!turns.length) return null;
  const derivedFrom = record.links.filter(([type]) => type === "derived_from").map(([, target]) => target);
  const bubbles = turns.map(({ id, speaker, text }) =>
    recordLink(
      id,
      { class: "turn", "data-speaker": speaker, "data-source": id === record.id || derivedFrom.includes(id) },
      h("b", term(speaker ?? "")),
      prose(excerpt(text)),
    ),
  );
  const href = viewLink("memories", { conversation: turns[0].conversation });
  return section(
    t("Source conversation"),
    bubbles,
    h("a.more", { href }, t("Everything from this conversation")),
  );
}
