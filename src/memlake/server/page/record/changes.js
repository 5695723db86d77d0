// Changing records. Each change is announced, with a way to undo it.

import { events, get, post } from "../core/api.js";
import { t, term } from "../core/words.js";
import { button } from "../parts/controls.js";
import { confirm } from "../parts/dialog.js";
import { toast } from "../parts/toast.js";

const LATELY = 5; // hooks may log operations of their own in between

/** Send a change, and show `describe(result)`. Undo names the operation, since Claude may write meanwhile. */
export async function change(send, describe) {
  const before = await ownLastOperation();
  const result = await send();
  // The change stands even if this fails; it can then be undone from the Activity view.
  const after = await ownLastOperation().catch(() => before);
  events.dispatchEvent(new Event("changed"));
  const action = after && after !== before && button(t("Undo"), () => undo(after), { "data-key": "u" });
  toast(describe(result), { action });
}

async function ownLastOperation() {
  return (await get("/operations", { limit: LATELY })).find(({ door }) => door === "web")?.id;
}

export function undo(operation) {
  return change(
    () => post("/undo", { operation }),
    ({ restored, skipped }) =>
      t("Put back {n} memory.|Put back {n} memories.", { n: restored.length }) +
      (skipped.length ? ` ${t("Left {n} that changed since.", { n: skipped.length })}` : ""),
  );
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
