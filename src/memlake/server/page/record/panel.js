// The side panel: one record with its details, links, source conversation and history.

import { canWrite, get, recordPath, session } from "../core/api.js";
import { h } from "../core/dom.js";
import { currentRoute, go, linkWith, viewLink } from "../core/router.js";
import { moment, number, t, term } from "../core/words.js";
import { button, iconButton, section } from "../parts/controls.js";
import { loader } from "../parts/loader.js";
import { excerpt, prose } from "../parts/text.js";
import { askToUndo, pin, remove } from "./changes.js";
import { conversationSection } from "./conversation.js";
import { openEditor } from "./editor.js";
import { historySection } from "./history.js";
import { linksSection } from "./links.js";
import { isChangeable, labels } from "./row.js";
import { hits, scoreSection } from "./score.js";

export function recordPanel() {
  const body = h("div.details");
  const close = iconButton("close", t("Close"), closePanel, { "data-key": "Escape" });
  const element = h("aside.panel", { hidden: true, tabindex: -1, "aria-label": t("Memory") }, close, body);
  const load = loader(body);
  let shown;

  const refresh = () => shown && load((signal) => details(shown, signal));
  function show(id) {
    element.hidden = !id;
    if (id === shown) return;
    shown = id;
    body.replaceChildren(); // its buttons would act on the record that was open before
    refresh();
  }
  return { element, show, refresh };
}

function closePanel() {
  document.querySelector("main .row[aria-current] [data-stop]")?.focus();
  go(linkWith({ record: "" }));
}

async function details(id, signal) {
  const [record, history, linked, turns] = await Promise.all(
    ["", "/history", "/linked", "/conversation"].map((part) => get(recordPath(id, part), {}, signal)),
  );
  return [
    labels(record),
    h("div.statement", prose(record.kind === "file" ? excerpt(record.text) : record.text)),
    h("div.toolbar", controls(record, history.at(-1)?.operation)),
    currentRoute().params.q && hits.has(id) && scoreSection(hits.get(id)),
    linksSection(
      record,
      linked.filter((other) => !turns.some((turn) => turn.id === other.id)),
    ),
    conversationSection(record, turns),
    historySection(history),
    section(t("Details"), h("dl.facts", facts(record))),
  ];
}

function controls(record, lastOperation) {
  const { id, pinned } = record;
  const file =
    record.kind === "file" && h("a.button", { href: viewLink("files", { file: id }) }, t("Versions"));
  if (!isChangeable(record)) {
    const isOwn = canWrite() && lastOperation?.actor === session.user && lastOperation.name !== "undo";
    return [
      isOwn && button(t("Undo the deletion"), () => askToUndo(lastOperation), { iconName: "undo" }),
      file,
    ];
  }
  return [
    button(t("Edit"), () => openEditor(record), { iconName: "edit", "data-key": "e" }),
    button(pinned ? t("Unpin") : t("Pin"), () => pin([id], !pinned), { iconName: "pin", "data-key": "p" }),
    button(t("Delete"), () => remove([id]), { iconName: "delete", "data-key": "d" }),
    file,
  ];
}

function facts(record) {
  const times = (n, last) =>
    n > 0 && t("once, on {last}|{n} times, last on {last}", { n, last: moment(last) });
  const rows = [
    [t("Id"), h("span.mono", record.id)],
    [t("True from"), moment(record.at)],
    [t("True until"), record.until && moment(record.until)],
    [t("Scope"), term(record.scope)],
    [t("Source"), `${record.source} · ${record.author}`],
    [t("Importance"), number(record.importance)],
    [t("Confidence"), record.confidence < 1 && number(record.confidence)],
    [t("Repeated"), times(record.confirmations, record.confirmed)],
    [t("Used"), times(record.use_count, record.used)],
    [t("Search terms"), record.terms.join(", ")],
    ...Object.entries(record.metadata).map(([key, value]) => [key, h("span.mono", JSON.stringify(value))]),
  ];
  return rows.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]);
}
