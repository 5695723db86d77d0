// A record as one row of a list. It opens the record in the panel.

import { canWrite } from "../core/api.js";
import { h, icon } from "../core/dom.js";
import { currentRoute, go, linkWith, onNavigate, viewLink } from "../core/router.js";
import { t, term } from "../core/words.js";
import { iconButton, tag, when } from "../parts/controls.js";
import { excerpt, prose } from "../parts/text.js";
import { pin, remove } from "./changes.js";
import { openEditor } from "./editor.js";

/** `text` stands in for the record's own, and the other parts are put around it. */
export function recordRow(record, { lead, text, notes, trail, controls = false } = {}) {
  const body = h("div.clamp", text ?? prose(excerpt(record.text)));
  return h(
    "li.row",
    { "data-id": record.id, "aria-current": currentRoute().params.record === record.id && "true" },
    lead,
    recordLink(record.id, { class: "body", "data-stop": true }, body, h("div.about", labels(record), notes)),
    trail,
    controls && isChangeable(record) && h("div.controls", rowControls(record)),
  );
}

/** A plain click keeps the search and filters as they are by then; a new tab gets just the record. */
export function recordLink(id, attributes, ...content) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(linkWith({ record: id }));
  }
  return h("a", { href: viewLink(currentRoute().name, { record: id }), onclick, ...attributes }, content);
}

export const isChangeable = (record) => canWrite() && record.status !== "deleted";

export function labels(record) {
  return h(
    "div.labels",
    h("span.kind", { "data-tone": record.kind }, term(record.kind)),
    record.pinned && h("span.pinned", icon("pin"), t("Pinned")),
    record.status !== "active" && tag(record.status),
    record.scope !== "project" && tag(record.scope),
    record.scope === "shared" && h("span", record.author),
    record.speaker && h("span", term(record.speaker)),
    record.path && h("span.mono", record.path),
    record.category && h("span", `#${record.category}`),
    when(record.at),
  );
}

function rowControls(record) {
  const { id, pinned } = record;
  return [
    ["edit", t("Edit"), "e", () => openEditor(record)],
    ["pin", pinned ? t("Unpin") : t("Pin"), "p", () => pin([id], !pinned)],
    ["delete", t("Delete"), "d", () => remove([id])],
  ].map(([name, label, key, action]) => iconButton(name, label, action, { "data-key": key, tabindex: -1 }));
}

onNavigate(() => {
  const { record } = currentRoute().params;
  for (const row of document.querySelectorAll(".row[data-id]")) {
    row.ariaCurrent = row.dataset.id === record ? "true" : null;
  }
});
