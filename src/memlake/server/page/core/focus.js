// Moving the focus along a list, whose stops carry `data-stop`.

import { currentRoute, go, linkWith } from "./router.js";

export const recordOf = (stop) => stop.closest("[data-id]")?.dataset.id;

export function move(step) {
  const stops = [...document.querySelectorAll("main [data-stop]")].filter((stop) => stop.checkVisibility());
  const here =
    document.activeElement.closest(".row, [data-stop]") ?? document.querySelector("main .row[aria-current]");
  const next = stops[stops.findIndex((stop) => here?.contains(stop)) + step];
  next?.focus();
  if (next) showBeside(next);
  return true;
}

/** An open panel follows the focus. */
export function showBeside(stop) {
  const [record, open] = [recordOf(stop), currentRoute().params.record];
  if (record && open && record !== open) go(linkWith({ record }), { replace: true });
}
