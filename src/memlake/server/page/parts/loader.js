// Filling an element from the server. Only the latest request counts, and a failure is never shown as "empty".

import { fill } from "../core/dom.js";
import { recordOf, showBeside } from "../core/focus.js";
import { currentRoute } from "../core/router.js";
import { t } from "../core/words.js";
import { button, problem } from "./controls.js";

/** Returns `load(render)`, where `render(signal)` resolves to the element's new children. */
export function loader(element) {
  let controller;
  return async function load(render) {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    element.ariaBusy = "true";
    const children = await render(signal).catch((error) => [
      problem(error.message),
      button(t("Try again"), () => load(render)),
    ]);
    if (signal.aborted) return;
    keepingFocus(element, () => fill(element, children));
    element.ariaBusy = null;
  };
}

/** A view that is drawn whole by `render`, now and after every change. */
export function simpleView(element, body, render) {
  const load = loader(body);
  const refresh = () => load(render);
  refresh();
  return { element, refresh };
}

// Keys act on the row in focus, so it stays with its record however rows come and go. If that record has
// gone, it passes to the next one that is left.
function keepingFocus(element, redraw) {
  const stops = () => [...element.querySelectorAll("[data-stop]")];
  const row = document.activeElement.closest(".row, [data-stop]");
  const index = stops().findIndex((stop) => row?.contains(stop));
  const heirs = stops().slice(index).map(recordOf).filter(Boolean);
  redraw();
  if (index < 0) return;
  const byRecord = new Map(stops().map((stop) => [recordOf(stop), stop]));
  const heir = byRecord.get(heirs.find((id) => byRecord.has(id))) ?? stops()[index] ?? stops().at(-1);
  heir?.focus({ preventScroll: true });
  if (heir && currentRoute().params.record === heirs[0]) showBeside(heir);
}
