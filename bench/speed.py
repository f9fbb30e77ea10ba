"""minisql's times beside the peers', against the targets."""

import dataclasses
import itertools
from typing import Literal

import report
from minisql import Minisql
from workload import QUERIES, BenchError, Timing
from workspace import Workspace, note

PEER_NAMES = {"trino": "Trino", "spark": "Spark", "orc_cpp": "ORC C++", "duckdb": "DuckDB on Parquet", "find": "find"}


@dataclasses.dataclass(frozen=True)
class Target:
    """A bound on the ratio to the fastest of some peers: so many times as fast, or at most so many times its time."""

    peers: tuple[str, ...]
    factor: float
    at_most: bool = False

    def judge(self, ours: float, theirs: float) -> list[str]:
        if self.at_most:
            ratio = ours / theirs
            cells = [f"{report.times(ratio)} its time", f"at most {self.factor:g}×"]
            return [*cells, report.verdict(ratio <= self.factor)]
        ratio = theirs / ours
        return [f"{report.times(ratio)} as fast", f"at least {self.factor:g}×", report.verdict(ratio >= self.factor)]


@dataclasses.dataclass(frozen=True)
class Work:
    """A row of the table. The peers run `query`; `method` says what is timed on minisql's side."""

    title: str
    query: str
    targets: list[Target]
    method: Literal["running", "one-liner", "listing", "build"] = "running"


SERVERS = ("trino", "spark")
WORK = {
    "point_id": Work("lookup by id, running", "point_id", [Target(SERVERS, 200)]),
    "point_email": Work("lookup by email, running", "point_email", [Target(SERVERS, 100)]),
    "absent_id": Work("absent key, running", "absent_id", [Target(SERVERS, 500)]),
    "in_100": Work("IN of 100 keys, running", "in_100", [Target(SERVERS, 10)]),
    "one_liner": Work("lookup as a one-liner", "point_id", [Target(("orc_cpp",), 10)], "one-liner"),
    "many_files": Work("one-liner on many small files", "many_files", [Target(("find",), 1.5, True)], "listing"),
    "scan_int": Work("integer scan", "scan_int", [Target(("orc_cpp",), 1.25)]),
    "scan_text": Work("text scan", "scan_text", [Target(("orc_cpp",), 2), Target(("duckdb",), 1)]),
    "group_by": Work("GROUP BY", "group_by", [Target(("duckdb",), 1)]),
    "create_index": Work("CREATE INDEX on id, beside a scan", "scan_int", [Target(("orc_cpp",), 30, True)], "build"),
}


def peers_of(work: Work) -> list[str]:
    return [peer for target in work.targets for peer in target.peers]


def time_peers(workspace: Workspace, chosen: list[Work], scale: float) -> dict[str, dict[str, Timing]]:
    """Each needed peer's timings by query. One peer runs at a time."""
    queries: dict[str, set[str]] = {}
    for work in chosen:
        for peer in peers_of(work):
            queries.setdefault(peer, set()).add(work.query)
    return {peer: workspace.time_peer(peer, sorted(names), scale) for peer, names in queries.items() if peer != "find"}


def check_same_rows(query: str, scale: float, ours: Timing, peer: str, theirs: Timing) -> None:
    for turn, answers in enumerate(zip(ours.answers, theirs.answers, strict=False)):
        for our_row, their_row in itertools.zip_longest(*answers):
            if our_row != their_row:
                sql = QUERIES[query].sql(turn, scale)
                raise BenchError(f"the engines disagree on {sql}\n  minisql: {our_row}\n  {peer}: {their_row}")


def time_work(db: Minisql, work: Work, peers: dict[str, dict[str, Timing]]) -> dict[str, float]:
    """The milliseconds of minisql and of each peer of this work."""
    note(f"timing minisql: {work.title}")
    if work.method == "listing":
        return dict(zip(("minisql", "find"), db.one_liner_beside_find(work.query), strict=True))
    theirs = {peer: peers[peer][work.query] for peer in peers_of(work)}
    if work.method == "build":
        our_ms = db.build_usage("id").ms
    else:
        ours = db.running(work.query) if work.method == "running" else db.one_liner(work.query)
        for peer, timing in theirs.items():
            check_same_rows(work.query, db.scale, ours, peer, timing)
        our_ms = ours.ms
    return {"minisql": our_ms} | {peer: timing.ms for peer, timing in theirs.items()}


def print_table(workspace: Workspace, db: Minisql, names: list[str]) -> dict[str, dict[str, float]]:
    """Print the named rows. Return the times, by title and engine, of those where the engines do the same work."""
    peers = time_peers(workspace, [WORK[name] for name in names], db.scale)
    rows, panels = [], {}
    for name in names:
        work = WORK[name]
        times = time_work(db, work, peers)
        for target in work.targets:
            ranked = sorted(target.peers, key=times.__getitem__)
            beside = "; ".join(f"{PEER_NAMES[peer]} {report.ms(times[peer])}" for peer in ranked)
            judgement = target.judge(times["minisql"], times[ranked[0]])
            rows.append([f"{work.title} (`{name}`)", report.ms(times["minisql"]), beside, *judgement])
        if work.method != "build":
            panels[work.title] = {PEER_NAMES.get(engine, engine): ms for engine, ms in times.items()}
    report.table("Speed", ["Work", "minisql", "Beside", "Ratio", "Target", "Result"], rows)
    return panels
