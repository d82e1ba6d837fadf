"""`memls view`: the time of each page and of an event, and the server's memory under a tab that stays open.

The tree has 10,000 notes, or the largest of `--sizes` if that is fewer. There are as many changes as notes.
"""

import http.client
import shutil
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import history
import trees
from measure import Bench, duration, row, spread

NOTES = 10_000
RUNS = 20
PATIENCE = 120
# An agent writes over hours. Unpaced, the writes would make only a few events, and so few fetches.
PAUSE_BETWEEN_CHANGES = 0.01
QUIET = 0.5
NOTE = f"memory/{trees.name(0)}.md"
PAGES = {
    "Timeline": "/",
    "Search, with no words": "/search",
    "Search": "/search?q=never+token+task",
    "A note": f"/note/{NOTE}",
    "Its history": f"/history/{NOTE}",
    "What loads": "/loads",
    "Review": "/review",
    "Projects": "/projects",
    "The preview of an action": f"/change?do=archive&note={NOTE}&reason=Over",
}


class Site:
    """A running server, and the path and cookie that let a client in."""

    def __init__(self, bench: Bench, project: Path) -> None:
        command = [bench.memls, "view", "--no-open"]
        self.process = subprocess.Popen(command, cwd=project, env=bench.env, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        address = urlsplit(self.process.stdout.readline().strip())
        self.host, self.root, self.cookie = address.netloc, "", ""
        with self.open(f"/?{address.query}") as response:
            self.cookie = response.headers["Set-Cookie"].split(";")[0]
            self.root = urlsplit(response.headers["Location"]).path.rstrip("/")

    def open(self, address: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self.host, timeout=PATIENCE)
        connection.request("GET", self.root + address, headers={"Cookie": self.cookie, "Connection": "close"})
        return connection.getresponse()

    def fetch(self, address: str) -> str:
        with self.open(address) as response:
            page = response.read().decode()
        if response.status != http.HTTPStatus.OK:
            raise RuntimeError(f"{address} gave {response.status}: {page[-400:]}")
        return page

    def time(self, address: str) -> float:
        start = time.perf_counter()
        self.fetch(address)
        return time.perf_counter() - start

    def wait_for_review(self) -> None:
        """The worklist is made in the background, and the page is served without it meanwhile."""
        while "working it out" in self.fetch("/review"):
            time.sleep(0.02)

    def megabytes(self) -> str:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return f"{int(status.split('VmRSS:')[1].split()[0]) / 1024:.0f} MB"


class Tab:
    """Holds the stream of events open. Once `is_fetching` is set, each event makes it fetch the timeline."""

    def __init__(self, site: Site) -> None:
        self.site, self.told, self.is_fetching, self.fetches = site, threading.Event(), False, 0
        self.thread = threading.Thread(target=self.listen, args=(site.open("/events"),), daemon=True)
        self.thread.start()

    def listen(self, events: http.client.HTTPResponse) -> None:
        try:
            for line in events:
                if line.startswith(b"data:"):
                    self.told.set()
                    if self.is_fetching:
                        self.site.fetch("/")
                        self.fetches += 1
        except (OSError, http.client.HTTPException):
            # The server has ended. If it did so early, `wait_for_quiet` says so.
            return

    def wait_for_quiet(self) -> None:
        while self.told.wait(QUIET):
            self.told.clear()
        if not self.thread.is_alive():
            raise RuntimeError("the stream of events ended")

    def time_to_event(self, root: Path, number: int) -> float:
        self.wait_for_quiet()
        start = time.perf_counter()
        change(root, number)
        if not self.told.wait(PATIENCE):
            raise RuntimeError("a write made no event")
        return time.perf_counter() - start


def change(root: Path, number: int) -> None:
    """Swaps one letter of a note, so that the tree changes and does not grow."""
    path = root / f"{trees.name(number)}.md"
    text = path.read_text()
    path.write_text(text.replace("See [", "Set [", 1) if "See [" in text else text.replace("Set [", "See [", 1))


def measure_pages(site: Site, tab: Tab, root: Path) -> None:
    row("Page", "First", "Warm", "Just after a change")
    for label, address in PAGES.items():
        first = site.time(address)
        warm = [site.time(address) for _ in range(RUNS)]
        tab.time_to_event(root, 0)
        row(label, duration(first), spread(warm), duration(site.time(address)))
        if address == "/review":
            site.wait_for_review()
    tab.time_to_event(root, 0)
    start = time.perf_counter()
    site.wait_for_review()
    row("The review, until its list is current", "", "", duration(time.perf_counter() - start))
    row("From a write to its event", "", spread([tab.time_to_event(root, 0) for _ in range(RUNS)]), "")


def measure_memory(site: Site, tab: Tab, root: Path, count: int) -> None:
    row("Changes", "Fetches of the timeline", "Resident memory")
    row(0, 0, site.megabytes())
    tab.is_fetching = True
    for done in range(1, count + 1):
        change(root, done - 1)
        time.sleep(PAUSE_BETWEEN_CHANGES)
        if done % max(count // 10, 1) == 0:
            tab.wait_for_quiet()
            row(f"{done:,}", f"{tab.fetches:,}", site.megabytes())


def measure_first_visit(bench: Bench, project: Path) -> None:
    """Times a server that has nothing in its cache, so that search must first read the words of every note."""
    start = time.perf_counter()
    site = Site(bench, project)
    try:
        for label, address in {"timeline": "/", "search": "/search"}.items():
            site.fetch(address)
            row(f"With an empty cache, from the start to the first {label}", duration(time.perf_counter() - start))
    finally:
        site.process.kill()
        site.process.wait()


def view(bench: Bench) -> None:
    # The changes alter the notes, so nothing is kept between runs.
    shutil.rmtree(bench.folder / "view", ignore_errors=True)
    bench = Bench(bench.memls, bench.folder / "view", bench.sizes)
    count = min(NOTES, max(bench.sizes))
    root = bench.memory(count)
    measure_first_visit(bench, root.parent)
    # The hook fills the cache as well.
    for number in range(10):
        history.edit(bench, root, 0, f"An edit for the history, number {number}.")

    start = time.perf_counter()
    site = Site(bench, root.parent)
    try:
        # Any page waits until the notes are read. One that does not exist warms nothing else.
        site.open("/nowhere").close()
        row(f"With {count:,} notes, from the start until they are read", duration(time.perf_counter() - start))
        row("Resident memory then", site.megabytes())
        tab = Tab(site)
        measure_pages(site, tab, root)
        measure_memory(site, tab, root, count)
    finally:
        site.process.kill()
        site.process.wait()
