// Bar and column charts, as plain elements: they take the theme, and their figures can be read aloud.

import { h } from "../core/dom.js";
import { DAY, number, t, utcDay } from "../core/words.js";

/** Each row has a `label` and a `count`, and may have a `tone` and an `href`. */
export function bars(rows) {
  if (!rows.length) return h("p.muted", t("Nothing yet."));
  const most = Math.max(...rows.map((row) => row.count));
  return h(
    "div.bars",
    rows.map(({ label, count, tone, href }) =>
      h(
        href ? "a" : "div",
        { href, "data-tone": tone },
        h("span.label", label),
        h("span.track", h("span.bar", { "--share": count / most })),
        h("span.figure", number(count)),
      ),
    ),
  );
}

/** `counts` are by UTC date, as in 2026-03-01. The last column is today. */
export function dailyColumns(counts, length) {
  const dates = Array.from({ length }, (_, index) =>
    new Date(Date.now() - (length - 1 - index) * DAY).toISOString().slice(0, 10),
  );
  const most = Math.max(1, ...dates.map((date) => counts[date] ?? 0));
  const columns = dates.map((date) => {
    const count = counts[date] ?? 0;
    const title = `${utcDay(date)}: ${number(count)}`;
    return h("span", { title, role: count > 0 && "img", "--share": count / most });
  });
  const axis = [0, length >> 1, length - 1].map((index) => h("span", utcDay(dates[index])));
  return h("div.columns", h("div.scale", number(most)), h("div.plot", columns), h("div.axis", axis));
}
