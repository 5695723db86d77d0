"""Times the web page on a large store, from an action in Chromium until its result is on screen.

    python -m benchmarks.page STORE

It works on a copy of STORE, a SQLite store such as those that `speed.py` makes, in its first project.
"""

import sqlite3
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from memlake import Memory
from memlake.server.local import LocalServer
from tests.server.browser import chromium

QUERIES = ["favourite book", "a trip to the mountains", "adopting a dog", "starting a new job", "painting"]

# Inside the page, so that the driver's own round trips are not counted. It ends when nothing is loading.
ACT = """async ([selector, value]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const control = document.querySelector(selector), start = performance.now();
  if (value) {
    control.value = value;
    control.dispatchEvent(new InputEvent("input"));
    while (!document.querySelector(".score")) await frame();
  } else control.click();
  do { await frame(); await frame(); } while (document.querySelector("[aria-busy]"));
  if (document.querySelector(".problem, [data-tone=error]")) throw new Error(document.body.innerText);
  return performance.now() - start;
}"""


def one_round(page, link, query):
    def act(selector, value=None):
        return page.evaluate(ACT, [selector, value])

    start = time.perf_counter()
    page.goto(link)
    page.wait_for_function("() => document.querySelector('.row')")
    yield "Open the page", (time.perf_counter() - start) * 1000
    yield "Next 50 rows", act(".pager > button")
    yield "Open a record", act(".row .body")
    yield "Delete it", act(".panel [data-key=d]")
    yield "Search, with the pause after typing", act("[type=search]", query)
    for view in ("timeline", "review", "charts"):
        yield view.title(), act(f"nav [href='#/{view}']")


def measure(server):
    times = defaultdict(list)
    with chromium() as browser:
        for query in QUERIES:
            with browser.new_page(locale="en-US") as page:
                for action, milliseconds in one_round(page, server.link, query):
                    times[action].append(milliseconds)
    return times


def main(store):
    if not Path(store).is_file():
        sys.exit(f"There is no store at {store}.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        with closing(sqlite3.connect(store)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        with Memory(copy) as whole:
            memory = whole.scoped(project=whole.service.records.projects(whole.caller)[0].id)
            print(f"{memory.service.records.stats(memory.caller).total:,} records")
            server = LocalServer(memory)
            thread = threading.Thread(target=server.run)
            thread.start()
            try:
                times = measure(server)
            finally:
                server.stop()
                thread.join()
    print("| Action | Median ms | Slowest ms |\n|---|---|---|")
    for action, each in times.items():
        print(f"| {action} | {statistics.median(each):.0f} | {max(each):.0f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
