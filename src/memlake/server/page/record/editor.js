// The dialog for writing a new memory or correcting one.

import { patch, post, recordPath } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { currentRoute, go, linkWith } from "../core/router.js";
import { t, term } from "../core/words.js";
import { button, field, problem, select, termChoices } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { change } from "./changes.js";

const KINDS = ["fact", "knowledge", "event"];
const SCOPES = ["project", "global", "shared"];
const BLANK = { text: "", kind: "fact", scope: "project", category: "", importance: "", terms: [] };

export function openEditor(record = BLANK) {
  const failure = h("div");
  const save = h("button.primary", t("Save"));
  const cancel = button(t("Cancel"), () => dialog.close());
  const form = h("form.editor", { onsubmit, onkeydown }, fields(record), failure, h("footer", cancel, save));
  const initial = new FormData(form);
  const dialog = openDialog(record.id ? (record.path ?? t("Edit")) : t("New memory"), form);

  // Esc also closes an input method's list, and must not take what was typed with it.
  dialog.addEventListener("cancel", (event) => {
    if (Object.keys(editedValues(record, form, initial)).length) event.preventDefault();
  });

  async function onsubmit(event) {
    event.preventDefault();
    if (save.disabled) return;
    save.disabled = true;
    try {
      await change(() => send(record, editedValues(record, form, initial)), outcome);
      dialog.close();
    } catch (error) {
      fill(failure, problem(error.message)); // the dialog stays, and with it what was typed
      save.disabled = false;
    }
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }
}

function fields({ text, kind, scope, category, importance, terms }) {
  const isFile = kind === "file";
  const area = h(
    "textarea",
    { name: "text", rows: isFile ? 18 : 5, required: !isFile, autofocus: true },
    text,
  );
  area.classList.toggle("mono", isFile);
  if (!KINDS.includes(kind)) return field(t("Text"), area);
  return [
    field(t("Text"), area),
    h(
      "div.fields",
      field(t("Kind"), select(termChoices(KINDS), { name: "kind", value: kind })),
      field(t("Scope"), select(termChoices(SCOPES), { name: "scope", value: scope })),
      field(t("Category"), h("input", { name: "category", value: category })),
      field(
        t("Importance"),
        h("input", { name: "importance", value: importance, type: "number", min: 0, max: 1, step: "any" }),
      ),
    ),
    field(
      t("Search terms"),
      h("input", { name: "terms", value: terms.join(", "), placeholder: t("Separated by commas") }),
    ),
  ];
}

// Only what the person touched is sent, so a field that Claude changed meanwhile is left alone.
function editedValues(record, form, initial) {
  const parsers = {
    text: (text) => (record.text.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text), // a textarea drops CRs
    importance: (figure) => (figure ? Number(figure) : null),
    terms: (list) =>
      list
        .split(/[,，、]/)
        .map((word) => word.trim())
        .filter(Boolean),
  };
  const edited = [...new FormData(form)].filter(([name, value]) => value !== initial.get(name));
  return Object.fromEntries(
    edited.map(([name, value]) => [name, name in parsers ? parsers[name](value) : value]),
  );
}

async function send(record, values) {
  if (!record.id) return (await post("/records", { drafts: [values] }))[0];
  const written = await patch(recordPath(record.id), { patch: values });
  // New text for another member's shared record becomes a record of one's own, which replaces theirs.
  const isOpen = currentRoute().params.record === record.id;
  if (isOpen && written.id !== record.id) go(linkWith({ record: written.id }), { replace: true });
  return written;
}

function outcome(written) {
  const messages = {
    reinforced: t("That was known already, and now counts for more."),
    replaced: t("Saved. It replaces an older memory."),
    conflict: t("Saved. It conflicts with another memory: see Review."),
    quarantined: t("Held back, since it reads like a planted instruction: see Review."),
    skipped: t("Nothing was saved."),
  };
  const sorts = written.redactions.map(term).join(", ");
  return [messages[written.outcome] ?? t("Saved."), sorts && t("Removed from the text: {sorts}.", { sorts })]
    .join(" ")
    .trim();
}
