// Filling an element from the server. Only the latest request counts, and a failure is never shown as "empty".

import { fill } from "../core/dom.js";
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

// After a row is deleted, the focus goes to the one that took its place.
function keepingFocus(element, redraw) {
  const stops = () => [...element.querySelectorAll("[data-stop]")];
  const row = document.activeElement.closest(".row, [data-stop]");
  const index = stops().findIndex((stop) => row?.contains(stop));
  redraw();
  if (index >= 0) (stops()[index] ?? stops().at(-1))?.focus({ preventScroll: true });
}
