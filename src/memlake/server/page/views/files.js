// The memory tool's files, and what changed between any two versions of one.

import { ask, get, patch, recordPath } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { viewLink } from "../core/router.js";
import { moment, t, term } from "../core/words.js";
import { button, empty, field, heading, select, tag, when } from "../parts/controls.js";
import { lineDiff } from "../parts/linediff.js";
import { loader } from "../parts/loader.js";
import { pager } from "../parts/pager.js";
import { change, remove } from "../record/changes.js";
import { openEditor } from "../record/editor.js";
import { isChangeable } from "../record/row.js";

const EVERY_FILE = { kinds: ["file"], statuses: [] };

export function files() {
  const reader = h("div.reader");
  const load = loader(reader);
  const list = pager({
    fetchPage: (page, signal) => ask("/records/list", { where: EVERY_FILE, ...page }, signal),
    draw: fileRow,
    nothing: () => empty("files", t("Claude has written no memory files here.")),
  });
  const listed = list.restart();
  let asked;

  async function read(signal) {
    await listed;
    const id = asked ?? list.items()[0]?.id;
    for (const row of list.element.querySelectorAll(".row")) {
      row.ariaCurrent = row.dataset.file === id ? "true" : null;
    }
    return id && fileCard(await get(recordPath(id, "/history"), {}, signal));
  }

  const title = heading(t("Files"), t("What Claude keeps under /memories, with every earlier version."));
  return {
    element: h("div.view.wide", title, h("div.files", list.element, reader)),
    refresh: () => list.refresh().then(() => load(read)),
    follow({ file }) {
      asked = file;
      load(read);
    },
  };
}

function fileRow({ id, path, status, updated }) {
  const name = h("span.mono", path.replace(/^\/memories\//, ""));
  const labels = h("div.labels", status !== "active" && tag(status), when(updated));
  return h(
    "li.row",
    { "data-file": id },
    h("a.body", { href: viewLink("files", { file: id }), "data-stop": true }, name, labels),
  );
}

function fileCard(changes) {
  const file = changes.at(-1).record;
  const versions = changes.filter(({ changed }, index) => index === 0 || changed.includes("text"));
  const controls = isChangeable(file) && [
    button(t("Edit"), () => openEditor(file), { iconName: "edit", "data-key": "e" }),
    button(t("Delete"), () => remove([file.id]), { iconName: "delete" }),
  ];
  return h("div.card", h("header.toolbar", h("h2.mono", file.path), controls), comparison(file, versions));
}

function comparison(file, versions) {
  if (versions.length === 1) {
    return file.text ? lineDiff(file.text, file.text) : h("p.toolbar.muted", t("This file is empty."));
  }
  const choices = versions.map(({ at, action }, index) => [
    index,
    `v${index + 1} · ${moment(at)} · ${term(action)}`,
  ]);
  const [from, to] = [2, 1].map((back) => select(choices, { value: versions.length - back, onchange: draw }));
  const textOf = (menu) => versions[menu.value].record.text;
  const restore = button("", () => restoreText(file, textOf(from)), { iconName: "undo" });
  const restoreLabel = restore.appendChild(h("span"));
  const body = h("div");

  function draw() {
    restore.hidden = !isChangeable(file) || textOf(from) === file.text;
    restoreLabel.textContent = t("Restore v{n}", { n: Number(from.value) + 1 });
    fill(body, lineDiff(textOf(from), textOf(to)));
  }
  draw();
  return [h("div.toolbar.versions", field(t("From"), from), field(t("To"), to), restore), body];
}

function restoreText(file, text) {
  return change(
    () => patch(recordPath(file.id), { patch: { text } }),
    () => t("Saved."),
  );
}
