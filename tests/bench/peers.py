"""memls beside other Markdown servers, on trees of each size."""

import shutil
import time
from pathlib import Path

import trees
from lsp import Server
from measure import Bench, duration, row, spread

PEERS = {"rumdl": ["rumdl", "server"], "iwes": ["iwes"], "marksman": ["marksman", "server"]}
# Past these sizes a peer only runs into the time limit.
LARGEST = {"iwes": 10_000, "marksman": 1_000, "rumdl": 10_000}
# One fault for memls, and one for each peer that reports any.
FAULTS = "<!-- @category: none -->\n[gone](gone.md)   \n\n\n"


def check(bench: Bench) -> None:
    row("Notes", "cat", "memls check", "only duplicate-memory", "rumdl check")
    for count in bench.sizes:
        project, runs = bench.memory(count).parent, 9
        commands = [
            ["find", "memory", "-type", "f", "-exec", "cat", "{}", "+"],
            [bench.memls, "check"],
            [bench.memls, "check", "--select", "duplicate-memory"],
        ]
        if shutil.which("rumdl") and count <= LARGEST["rumdl"]:
            commands.append(["rumdl", "check", "--no-cache", "memory"])
        row(count, *map(duration, bench.race(commands, project, runs)))


def servers(bench: Bench) -> None:
    row("Notes", "Server", "Own findings", "First link", "Edit to diagnostic", "Edit, then completion", "Peak memory")
    for count in bench.sizes:
        peers = {name: it for name, it in PEERS.items() if shutil.which(it[0]) and count <= LARGEST[name]}
        for name, command in {"memls": [bench.memls, "lsp"], **peers}.items():
            row(count, name, *session(bench, command, bench.memory(count), reports=name != "iwes"))


def session(bench: Bench, command: list[str], root: Path, reports: bool) -> list[str]:
    path = root / f"{trees.name(7)}.md"
    text = path.read_text() + FAULTS + "See "
    findings: list[float] = []
    links: list[float] = []
    # Up to nine starts, or as many as fit in five seconds. The last one goes on to be typed in.
    while True:
        server = Server(command, root.parent, bench.env)
        try:
            server.open(path, text)
            if reports:
                server.wait_for_diagnostics(path)
                findings.append(time.perf_counter() - server.started)
            links.append(first_link(server, path, text.index("](note-") + 4))
            if len(links) < 9 and sum(links) < 5:
                continue
            server.wait_until_idle()
            # Typing in the broken link changes a finding of every server that reports any.
            edits = spread(typing(server, path, text.index("](gone") + 2)) if reports else "none"
            completions = spread(completing(server, path))
            own = spread(findings) if reports else "none"
            return [own, spread(links), edits, completions, f"{server.megabytes():.0f} MB"]
        except TimeoutError:
            return ["no answer in 40 s", "", "", "", f"{server.megabytes():.0f} MB"]
        finally:
            server.stop()


def first_link(server: Server, path: Path, offset: int) -> float:
    """The seconds from the server's start until it resolves the link at `offset`."""
    while not server.request("textDocument/definition", server.place(path, offset)):
        if time.perf_counter() - server.started > 40:
            raise TimeoutError
    return time.perf_counter() - server.started


def typing(server: Server, path: Path, offset: int) -> list[float]:
    """Up to 300 keystrokes, 5 ms apart, or as many as fit in five seconds."""
    times: list[float] = []
    while len(times) < 300 and sum(times) < 5:
        sent = server.edit(path, offset, offset + len(times) % 2, "" if len(times) % 2 else "x")
        server.wait_for_diagnostics(path)
        times.append(time.perf_counter() - sent)
        time.sleep(0.005)
    return times


def completing(server: Server, path: Path) -> list[float]:
    """Types the start of a link, and asks for the files that it could name."""
    times: list[float] = []
    end = len(server.texts[path.as_uri()])
    while len(times) < 100 and sum(times) < 5:
        typed = "[x](" + "note-0"[: len(times) % 7]
        sent = server.edit(path, end, len(server.texts[path.as_uri()]), typed)
        server.request("textDocument/completion", server.place(path, end + len(typed)))
        times.append(time.perf_counter() - sent)
    return times
