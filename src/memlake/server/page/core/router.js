// The address holds what is shown, as in #/memories?q=port&record=k3x9, so Back and reloading work.

const listeners = [];

export function currentRoute() {
  const [, name = "", query] = location.hash.match(/^#\/(\w*)\??(.*)/) ?? [];
  return { name, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of a view, in the present project unless `params` names another. */
export function viewLink(name, params = {}) {
  const all = Object.entries({ project: currentRoute().params.project, ...params });
  const query = new URLSearchParams(all.filter(([, value]) => value)).toString();
  return `#/${name}${query && "?"}${query}`;
}

/** The present address with some parameters changed. An empty value removes one. */
export function linkWith(changes) {
  const { name, params } = currentRoute();
  return viewLink(name, { ...params, ...changes });
}

/** With `replace`, Back passes over the step: it is for typing and for moving down a list. */
export function go(link, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", link);
  listeners.forEach((listener) => listener());
}

export function onNavigate(listener) {
  listeners.push(listener);
  addEventListener("hashchange", listener);
}
