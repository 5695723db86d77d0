"""Makes docs/web-page.png from a made-up project. Run `python -m docs.make_screenshot`."""

import tempfile
import threading
from datetime import timedelta
from pathlib import Path

from memlake import Memory, Turn
from memlake.records import now
from memlake.server.local import LocalServer
from tests.server.browser import chromium

PICTURE = Path(__file__).with_name("web-page.png")
QUERY = "which days do we deploy"
NOTES = [  # days ago, kind, category, text
    (2, "event", None, "Deployed 2.4 to production, after the checkout fix had run on staging for a day."),
    (5, "fact", "release", "部署到生产环境之前，必须先在预发环境跑完数据库迁移。"),
    (
        9,
        "knowledge",
        "architecture",
        "A deploy is a tag: CI builds the image and rolls it out by region.",
    ),
    (16, "fact", "release", "No deploys during the November sale, except for payment fixes."),
    (4, "fact", "release", "节假日的前一天不部署，顺延到下一个部署日。"),
    (3, "fact", "code", "Routes start with /api/v1."),
    (12, "knowledge", "architecture", "Orders live in PostgreSQL, and Redis only caches the catalogue."),
    (20, "fact", "preferences", "提交信息用英文，代码评审可以用中文。"),
]


def fill(memory):
    """Store the project's memories, and return the decision that the picture shows."""

    def ago(days):
        return now() - timedelta(days=days)

    for days, kind, category, text in NOTES:
        memory.add(text, kind=kind, category=category, at=ago(days))
    old = memory.add("We deploy on Fridays.", category="release", at=ago(40))
    reason = memory.add("Nobody is on call at weekends, so a bad release stays broken.", at=ago(7))
    turns = [Turn("user", "Friday's release broke checkout again. Let's ship mid-week.", at=ago(7))]
    memory.add_turns(turns, conversation="retro")
    decision = memory.add(
        "We deploy on Tuesdays.", category="release", at=ago(6), replaces=old.id, because=reason.id
    )
    return memory.edit(decision.id, "We deploy on Tuesdays and Thursdays, before 15:00.", pinned=True)


def photograph(server, decision):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 760}, locale="en-GB")
        page.goto(server.link)
        page.get_by_role("searchbox").fill(QUERY)
        page.locator(f"[data-id={decision.id}]:has(.score) .body").click()
        page.get_by_text("Why it scored").wait_for()
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE)


def main():
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "sample.db"), project="shop") as memory:
        decision, server = fill(memory), LocalServer(memory)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            photograph(server, decision)
        finally:
            server.stop()
            thread.join()


if __name__ == "__main__":
    main()
