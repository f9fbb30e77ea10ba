"""minisql's times beside the peers', against the targets."""

import itertools

import report
from program import Minisql
from query import BenchError, Query, Timing
from workload import USERS_ID, WORK, Target, Work
from workspace import Workspace, note

PEER_NAMES = {
    "trino": "Trino",
    "spark": "Spark",
    "orc_cpp": "ORC C++",
    "duckdb": "DuckDB on Parquet",
    "duckdb_json": "DuckDB on JSON",
    "clickhouse": "ClickHouse",
}


def peers_of(work: Work) -> list[str]:
    return [rival for target in work.targets for rival in target.rivals if rival in PEER_NAMES]


def time_peers(workspace: Workspace, names: list[str], scale: float) -> dict[str, dict[str, Timing]]:
    """The timings of each row's peers, by row and peer. One peer runs at a time."""
    timings: dict[str, dict[str, Timing]] = {name: {} for name in names}
    for peer in PEER_NAMES:
        its_rows = [name for name in names if peer in peers_of(WORK[name])]
        if not its_rows:
            continue
        for name, timing in workspace.time_peer(peer, its_rows, scale).items():
            timings[name][peer] = timing
    return timings


def check_same_rows(query: Query, scale: float, ours: Timing, peer: str, theirs: Timing) -> None:
    for turn, answers in enumerate(zip(ours.answers, theirs.answers, strict=False)):
        for our_row, their_row in itertools.zip_longest(*answers):
            if our_row != their_row:
                sql = query.sql(turn, scale)
                raise BenchError(f"the engines disagree on {sql}\n  minisql: {our_row}\n  {peer}: {their_row}")


def time_work(db: Minisql, work: Work, peers: dict[str, Timing]) -> dict[str, float]:
    """The milliseconds of minisql and of each rival of this work."""
    note(f"timing minisql: {work.title}")
    times = {peer: timing.ms for peer, timing in peers.items()}
    if work.query.unindexed:
        db = db.without_indexes()
    if work.method == "listing":
        times["minisql"], times["find"] = db.one_liner_beside_find(work.query)
        return times
    if work.method == "folders":
        times["minisql"], times["find"] = db.trusting_folders_beside_find(work.query)
        return times
    if work.method == "build":
        return times | {"minisql": db.build_usage(USERS_ID).ms}
    if work.method == "one-liner":
        ours = db.one_liner(work.query)
    elif work.method == "export":
        ours = db.csv_export(work.query)
    else:
        ours, *twins = db.running_in_alternation([work.query, *work.twins.values()])
        times |= {title: timing.ms for title, timing in zip(work.twins, twins, strict=True)}
    for peer, timing in peers.items():
        check_same_rows(work.query, db.scale, ours, peer, timing)
    return times | {"minisql": ours.ms}


def result_cells(target: Target, times: dict[str, float]) -> list[str]:
    """The cells from minisql's time to the result."""
    ranked = sorted(target.rivals, key=times.__getitem__)
    ours, theirs = times["minisql"], times[ranked[0]]
    cells = [
        report.ms(ours),
        "; ".join(f"{PEER_NAMES.get(rival, rival)} {report.ms(times[rival])}" for rival in ranked),
    ]
    if target.factor is None:
        return [*cells, f"{report.times(theirs / ours)} as fast", "", ""]
    if target.at_most:
        verdict = report.verdict(ours / theirs <= target.factor)
        return [*cells, f"{report.times(ours / theirs)} its time", f"at most {target.factor:g}×", verdict]
    verdict = report.verdict(theirs / ours >= target.factor)
    return [*cells, f"{report.times(theirs / ours)} as fast", f"at least {target.factor:g}×", verdict]


def memory_cells(peak_mb: float, most_mb: int) -> list[str]:
    return [f"peak {report.mb(peak_mb)}", "", "", f"under {report.mb(most_mb)}", report.verdict(peak_mb < most_mb)]


def print_table(workspace: Workspace, db: Minisql, names: list[str]) -> dict[str, dict[str, float]]:
    """Print the named rows. Return the times, by title and engine, of those where the engines do the same work."""
    peers = time_peers(workspace, names, db.scale)
    rows, panels = [], {}
    for name in names:
        work = WORK[name]
        title = f"{work.title} (`{name}`)"
        times = time_work(db, work, peers[name])
        rows += [[title, *result_cells(target, times)] for target in work.targets]
        if work.most_mb:
            rows.append([title, *memory_cells(db.query_usage(work.query).peak_mb, work.most_mb)])
        if work.method != "build":
            engines = [engine for engine in times if engine not in work.twins]
            panels[work.title] = {PEER_NAMES.get(engine, engine): times[engine] for engine in engines}
    report.table("Speed", ["Work", "minisql", "Beside", "Ratio", "Target", "Result"], rows)
    return panels
