// A card whose content is fetched when it is unfolded.

import { h } from "../core/dom.js";
import { loader } from "./loader.js";

/** `unfolded` holds the keys of the open cards, so that a refresh leaves each as it was. */
export function foldingCard(key, unfolded, summary, render) {
  const body = h("div");
  const load = loader(body);
  function ontoggle({ target: { open } }) {
    unfolded[open ? "add" : "delete"](key);
    if (open) load(render);
  }
  const attributes = { open: unfolded.has(key), ontoggle };
  return h("details.card.folding", attributes, h("summary", { "data-stop": true }, summary), body);
}
