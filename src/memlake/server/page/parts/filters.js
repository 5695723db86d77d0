// The search box and the filters. They write to the address, and are set from it.

import { get } from "../core/api.js";
import { fill, h, icon } from "../core/dom.js";
import { currentRoute, go, linkWith } from "../core/router.js";
import { DAY, t } from "../core/words.js";
import { button, select, termChoices } from "./controls.js";

const PAUSE_MS = 120; // about the gap between keystrokes, so a burst of them makes one search
const KINDS = ["fact", "knowledge", "event", "turn", "file"];
const STATUSES = ["superseded", "archived", "quarantined", "deleted"];
const SCOPES = ["project", "global", "shared"];
const PERIODS = [1, 7, 30, 90];

const set = (changes) => go(linkWith(changes), { replace: true });

/** The API's filter for the address's parameters. */
export function toFilter({ kind, status, scope, category, days, pinned, conversation }) {
  const one = (value) => (value ? [value] : []);
  return {
    kinds: one(kind),
    statuses: status === "any" ? [] : [status ?? "active"],
    scopes: one(scope),
    categories: one(category),
    since: days ? new Date(Date.now() - days * DAY) : null,
    pinned: pinned ? true : null,
    conversation,
  };
}

export function searchBox() {
  let timer;
  function typed(event) {
    clearTimeout(timer);
    // Pinyin on its way to becoming characters is not a query yet.
    if (!event.isComposing) timer = setTimeout(() => input.isConnected && set({ q: input.value }), PAUSE_MS);
  }
  const input = h("input", {
    type: "search",
    placeholder: t("Search by words or by meaning"),
    "aria-label": t("Search"),
    "data-key": "/",
    spellcheck: "false",
    oninput: typed,
    oncompositionend: typed,
  });
  return {
    element: h("div.search", { role: "search" }, icon("search"), input, h("kbd", "/")),
    follow: ({ q = "" }) => document.activeElement !== input && (input.value = q),
  };
}

export function filterBar() {
  const periods = PERIODS.map((n) => [String(n), t("Last 24 hours|Last {n} days", { n })]);
  const menus = [
    menu("kind", t("Kind"), t("Any kind"), termChoices(KINDS)),
    menu("status", t("Status"), t("Active"), [...termChoices(STATUSES), ["any", t("Any status")]]),
    menu("scope", t("Scope"), t("Any scope"), termChoices(SCOPES)),
    menu("category", t("Category"), t("Any category"), []),
    menu("days", t("Period"), t("Any time"), periods),
  ];
  const toggles = [toggle("pinned", t("Pinned")), toggle("weak", t("Weak matches"))];
  const conversation = h("span");
  const categories = menus.find(({ name }) => name === "category");
  let counted = false;

  // Counting reads the whole project, so it is done once, after the first rows are shown.
  async function offerCategories() {
    if (counted) return;
    counted = true;
    const stats = await get("/stats");
    for (const name of Object.keys(stats.categories)) offer(categories, name);
  }

  function follow(params) {
    if (params.category) offer(categories, params.category);
    for (const each of menus) each.value = params[each.name] ?? "";
    for (const each of toggles) each.ariaPressed = String(each.name in params);
    toggles.at(-1).hidden = !params.q;
    // A plain list leaves turns out, and a search does not.
    menus[0].options[0].text = params.q || params.conversation ? t("Any kind") : t("All but turns");
    fill(conversation, params.conversation && conversationChip(params.conversation));
  }
  return { element: h("div.filters", menus, toggles, conversation), follow, offerCategories };
}

function menu(name, label, usual, choices) {
  const onchange = (event) => set({ [name]: event.target.value });
  return select([["", usual], ...choices], { name, "aria-label": label, onchange });
}

function offer(choices, name) {
  if (![...choices.options].some(({ value }) => value === name))
    choices.append(h("option", { value: name }, name));
}

function toggle(name, label) {
  return button(label, () => set({ [name]: currentRoute().params[name] ? "" : "1" }), { name });
}

function conversationChip(id) {
  const label = t("Conversation {id}", { id: id.slice(0, 8) });
  return button(label, () => set({ conversation: "" }), {
    iconName: "close",
    title: id,
    "aria-pressed": "true",
  });
}
