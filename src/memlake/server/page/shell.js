// The frame around every view: it shows the view and the record that the address names.

import { events, session, useProject } from "./core/api.js";
import { fill, h } from "./core/dom.js";
import { currentRoute, onNavigate } from "./core/router.js";
import { t } from "./core/words.js";
import { empty, iconButton } from "./parts/controls.js";
import { clearToast } from "./parts/toast.js";
import { recordPanel } from "./record/panel.js";
import { sidebar } from "./sidebar.js";
import { VIEWS } from "./views/index.js";

export function showShell(app) {
  const side = sidebar();
  const warnings = h("div.warnings");
  const stage = h("div.stage");
  const main = h("main", { tabindex: -1 }, warnings, stage);
  const panel = recordPanel();
  let view, shown;

  function follow() {
    const { name, params } = currentRoute();
    const entry = VIEWS.find((each) => each.name === name) ?? VIEWS[0];
    const project = params.project ?? session.projects[0]?.key;
    if (project === undefined) return fill(stage, empty("memories", t("There are no projects yet.")));
    if (shown?.entry !== entry || shown.project !== project) {
      useProject(project);
      if (shown?.project !== project) {
        clearToast(); // its Undo belongs to the other project
        side.refresh();
      }
      shown = { entry, project };
      view = entry.open();
      fill(stage, view.element);
      main.scrollTop = 0;
      if (document.activeElement === document.body) main.focus(); // so that Page Down scrolls it
      side.mark(entry, project);
      document.title = `${entry.title} · memlake`;
    }
    view.follow?.(params);
    panel.show(params.record);
  }

  events.addEventListener("changed", () => [view, panel, side].forEach((part) => part.refresh()));
  events.addEventListener("listed", panel.refresh); // the open record has another score now
  events.addEventListener("warning", ({ detail }) => warn(warnings, detail));
  fill(app, h("div.shell", side.element, main, panel.element));
  onNavigate(follow);
  follow();
}

// A warning stays until it is closed: a search without its model must not pass for a full one.
function warn(warnings, message) {
  if ([...warnings.children].some((each) => each.textContent === message)) return;
  const close = iconButton("close", t("Close"), () => (banner.hidden = true));
  const banner = h("div.notice", { role: "status" }, h("span", message), close);
  warnings.append(banner);
}
