// What is stored, and what gets used.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { linkWith, viewLink } from "../core/router.js";
import { DAY, number, t, term } from "../core/words.js";
import { bars, dailyColumns } from "../parts/charts.js";
import { heading } from "../parts/controls.js";
import { simpleView } from "../parts/loader.js";
import { excerpt, prose } from "../parts/text.js";

const DAYS = 60;
const MOST_BARS = 8;

export function charts() {
  const body = h("div.charts");
  const title = heading(t("Charts"), t("What is stored in this project, and what gets used."));
  return simpleView(h("div.view.wide", title, body), body, async (signal) =>
    cards(await get("/stats", {}, signal)),
  );
}

function cards(stats) {
  const used = stats.most_used.map(({ id, text, kind, use_count }) => ({
    label: prose(excerpt(text)),
    count: use_count,
    tone: kind,
    href: linkWith({ record: id }),
  }));
  return [
    h("div.totals", totals(stats)),
    card(".full", t("Stored each day"), dailyColumns(stats.days, DAYS)),
    card("", t("By kind"), breakdown(stats.kinds, "kind", term)),
    card("", t("By category"), breakdown(stats.categories, "category")),
    card("", t("By status"), breakdown(stats.statuses, "status", term)),
    card("", t("By scope"), breakdown(stats.scopes, "scope", term)),
    card(".full.used", t("Used most"), bars(used)),
  ];
}

const card = (classes, title, chart) => h(`section.card${classes}`, h("h3", title), chart);
const sum = (counts) => counts.reduce((total, count = 0) => total + count, 0);

function totals({ total, kinds, statuses, days }) {
  const lately = Object.entries(days).filter(([date]) => Date.now() - new Date(date) < 7 * DAY);
  return [
    [total, t("active in all")],
    [sum([kinds.fact, kinds.knowledge]), t("facts and knowledge")],
    [sum(lately.map(([, count]) => count)), t("stored in the last 7 days")],
    [sum([statuses.superseded, statuses.archived]), t("superseded or archived")],
  ].map(([count, label]) => h("div.card", h("b", number(count)), h("span.muted", label)));
}

/** Each bar leads to the list of what it counts. Values with a translation also have a colour. */
function breakdown(counts, filter, translate) {
  const largest = Object.entries(counts).sort(([, one], [, other]) => other - one);
  return bars(
    largest.slice(0, MOST_BARS).map(([value, count]) => ({
      label: translate?.(value) ?? value,
      count,
      tone: translate && value,
      href: viewLink("memories", { [filter]: value !== "active" || filter !== "status" ? value : "" }),
    })),
  );
}
