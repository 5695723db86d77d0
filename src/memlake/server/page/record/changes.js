// Changing records. Each change is announced, with a way to undo it.

import { events, get, post } from "../core/api.js";
import { t, term } from "../core/words.js";
import { button } from "../parts/controls.js";
import { confirm } from "../parts/dialog.js";
import { toast } from "../parts/toast.js";

const LATELY = 5; // hooks may log operations of their own in between

// The changes that Undo can walk back through, the latest last. They last as long as its button.
let trail = [];
let undoButton;

/** Send a change, and show `describe(result)`. Undo names the operation, since Claude may write meanwhile. */
export async function change(send, describe) {
  const before = await ownLastOperation();
  const result = await send();
  // The change stands even if this fails; it can then be undone from the Activity view.
  const after = await ownLastOperation().catch(() => before);
  const isNew = after && after !== before;
  announce(describe(result), t("Undo"), isNew ? [...(undoButton?.isConnected ? trail : []), after] : []);
}

async function ownLastOperation() {
  return (await get("/operations", { limit: LATELY })).find(({ door }) => door === "web")?.id;
}

function announce(message, label, operations) {
  trail = operations;
  const undoLatest = () => undo(operations.at(-1), operations.slice(0, -1));
  undoButton = operations.length ? button(label, undoLatest, { "data-key": "u" }) : null;
  events.dispatchEvent(new Event("changed"));
  toast(message, { action: undoButton });
}

async function undo(operation, earlier = []) {
  const { restored, skipped } = await post("/undo", { operation });
  const message =
    t("Put back {n} memory.|Put back {n} memories.", { n: restored.length }) +
    (skipped.length ? ` ${t("Left {n} that changed since.", { n: skipped.length })}` : "");
  announce(message, t("Undo the one before"), earlier);
}

export async function askToUndo({ id, name }) {
  const detail = t("Every memory that it changed is put back, unless it has changed again since.");
  if (await confirm(t("Undo “{name}”?", { name: term(name) }), detail, t("Undo"))) await undo(id);
}

export function remove(ids) {
  const message = t("Deleted {n} memory.|Deleted {n} memories.", { n: ids.length });
  return change(
    () => post("/records/delete", { ids }),
    () => message,
  );
}

export function pin(ids, pinned) {
  const n = ids.length;
  const message = pinned
    ? t("Pinned {n} memory.|Pinned {n} memories.", { n })
    : t("Unpinned {n} memory.|Unpinned {n} memories.", { n });
  return change(
    () => post("/records/pin", { ids, pinned }),
    () => message,
  );
}
