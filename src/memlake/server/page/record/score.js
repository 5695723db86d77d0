// Why a search result has its score. Signals are log-odds that add up, so 0 in all is a score of 0.5.

import { h } from "../core/dom.js";
import { t } from "../core/words.js";
import { section } from "../parts/controls.js";

const NEGLIGIBLE = 0.05;
const IN_A_ROW = 3;

const SIGNALS = {
  meaning: t("meaning"),
  keywords: t("keywords"),
  literal: t("has every word"),
  rivals: t("a better match exists"),
  chance: t("specificity"),
  language: t("other language"),
  importance: t("importance"),
  time: t("time"),
  neighbours: t("nearby turns"),
  conversation: t("conversation"),
  speaker: t("speaker"),
  substance: t("substance"),
  levelling: t("being talk"),
  expansion: t("shared name"),
  diversity: t("near-copy"),
  conflict: t("newer in a conflict"),
};

/** The results on screen by record id, for the panel to explain. */
export const hits = new Map();

const signed = (odds) => `${odds < 0 ? "−" : "+"}${Math.abs(odds).toFixed(1)}`;

function strongest({ signals }) {
  return Object.entries(signals)
    .filter(([, odds]) => Math.abs(odds) >= NEGLIGIBLE)
    .map(([name, odds]) => [SIGNALS[name] ?? name, odds])
    .sort(([, one], [, other]) => Math.abs(other) - Math.abs(one));
}

export function scoreMeter(score) {
  return h(
    "div.score",
    { title: t("Score") },
    score.toFixed(2),
    h("span.track", h("span.bar", { "--share": score })),
  );
}

export function scoreNotes(hit) {
  const signals = strongest(hit).slice(0, IN_A_ROW);
  return h(
    "div.signals",
    signals.map(([name, odds]) => h("span", `${name} `, h("b", signed(odds)))),
    hit.conflicts.length > 0 && h("span.tag", { "data-tone": "conflict" }, t("has a conflict")),
  );
}

export function scoreSection(hit) {
  const signals = strongest(hit);
  const most = Math.max(1, ...signals.map(([, odds]) => Math.abs(odds)));
  const rows = signals.map(([name, odds]) =>
    h(
      "div",
      { "data-tone": odds < 0 && "against" },
      h("span.label", name),
      h("span.track", h("span.bar", { "--share": Math.abs(odds) / most })),
      h("span.figure", signed(odds)),
    ),
  );
  return section(
    t("Why it scored {score}", { score: hit.score.toFixed(2) }),
    h("div.bars", rows),
    h("p.hint", t("The parts add up. A sum of 0 scores 0.50, and +3 scores 0.95.")),
  );
}
