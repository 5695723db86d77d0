// What waits for a person's decision: conflicts, held-back text and memories that may be stale.

import { canWrite, get, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { t, term } from "../core/words.js";
import { button, empty, heading } from "../parts/controls.js";
import { simpleView } from "../parts/loader.js";
import { prose, wordDiff } from "../parts/text.js";
import { change } from "../record/changes.js";
import { labels, recordLink } from "../record/row.js";

export function review() {
  const body = h("div.stack");
  const title = heading(t("Review"), t("What waits for your decision. Each one can be undone."));
  return simpleView(h("div.view", title, body), body, async (signal) => {
    const { conflicts, quarantined, stale } = await get("/review", {}, signal);
    const cases = [...conflicts.map(conflictCase), ...quarantined.map(heldCase), ...stale.map(staleCase)];
    return cases.length ? cases : empty("done", t("Nothing needs a decision."));
  });
}

function conflictCase({ older, newer }) {
  const half = (title, record, other, type) =>
    side(record, wordDiff(older.text, newer.text, type), {
      title,
      choice: decide(t("Keep this one"), record, { decision: "keep", other: other.id }),
    });
  return reviewCase(
    "conflict",
    t("These two disagree."),
    [half(t("Older"), older, newer, "del"), half(t("Newer"), newer, older, "ins")],
    [decide(t("Both are true"), newer, { decision: "both", other: older.id })],
  );
}

function heldCase({ record, reason }) {
  return reviewCase(
    "quarantined",
    t("Held back from Claude, since it {reason}.", { reason }),
    side(record, prose(record.text)),
    [
      decide(t("Reject"), record, { decision: "reject" }),
      decide(t("Approve"), record, { decision: "approve" }),
    ],
  );
}

function staleCase(record) {
  return reviewCase("stale", t("This may be out of date."), side(record, prose(record.text)), [
    decide(t("Still true"), record, { decision: "confirm" }),
    decide(t("Archive"), record, { decision: "archive" }),
  ]);
}

function reviewCase(sort, question, sides, choices) {
  return h(
    "article.card.case",
    h("header.toolbar", h("span.tag", { "data-tone": sort }, term(sort)), h("h2", question), choices),
    h("div.sides", sides),
  );
}

function side(record, text, { title, choice } = {}) {
  const about = labels(record);
  about.append(h("span", record.source));
  return h("div.side", title && h("h3", title), recordLink(record.id, {}, text), about, choice);
}

function decide(label, { id }, body) {
  const send = () => post(`/review/${encodeURIComponent(id)}`, body);
  return canWrite() && button(label, () => change(send, () => t("Decided.")), { "data-stop": true });
}
