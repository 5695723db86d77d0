// Two versions of a file, line by line, with what did not change folded away.

import { diff, lines } from "../core/diff.js";
import { h } from "../core/dom.js";
import { t } from "../core/words.js";
import { button } from "./controls.js";
import { prose } from "./text.js";

const CONTEXT = 3; // unchanged lines kept on each side of a change
const AT_ONCE = 500; // lines drawn in one go, since a file may have a hundred thousand
const SIGNS = { same: "", del: "−", ins: "+" };

export function lineDiff(before, after) {
  const runs = diff(lines(before), lines(after));
  const counters = { old: 0, fresh: 0 };
  const parts = runs.flatMap(({ type, items }, index) => {
    const numbered = items.map((text) => ({
      type,
      text,
      old: type !== "ins" && ++counters.old,
      fresh: type !== "del" && ++counters.fresh,
    }));
    if (type !== "same" || runs.length === 1) return numbered;
    const head = index === 0 ? 0 : CONTEXT;
    const tail = numbered.length - (index === runs.length - 1 ? 0 : CONTEXT);
    if (tail - head < 2) return numbered;
    return [...numbered.slice(0, head), { folded: numbered.slice(head, tail) }, ...numbered.slice(tail)];
  });
  return h("div.diff", draw(parts));
}

function draw(parts) {
  const rest = parts.slice(AT_ONCE);
  const drawn = parts.slice(0, AT_ONCE).map((part) => {
    if (!part.folded) return line(part);
    return fold(t("{n} unchanged line|{n} unchanged lines", { n: part.folded.length }), part.folded);
  });
  return rest.length ? [...drawn, fold(t("Show more"), rest)] : drawn;
}

function fold(label, parts) {
  const opener = button(label, () => opener.replaceWith(...draw(parts)), { class: "fold" });
  return opener;
}

function line({ type, text, old, fresh }) {
  const gutter = [old, fresh, SIGNS[type]].map((mark) => h("span.gutter", mark));
  return h("div.line", { "data-type": type }, gutter, prose(text));
}
