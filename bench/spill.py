"""Run statements that outgrow a small memory limit, beside the same statements with room for all their rows."""

import argparse
import pathlib
import subprocess
import sys

import process
import report
from main import DEFAULT_WORK
from program import Minisql
from query import BenchError
from workspace import note, workspace_in

STATEMENTS = {
    "Sort of `users`": "SELECT * FROM users ORDER BY email",
    "Sort of `logs`": "SELECT * FROM logs ORDER BY message",
    "Grouping by email": "SELECT email, count(*), max(score) FROM users GROUP BY email",
    "Self-join on email": "SELECT count(*), sum(a.id + b.id) FROM users a JOIN users b ON a.email = b.email",
    "`count(DISTINCT message)`": "SELECT count(DISTINCT message) FROM logs",
    "One key in 90% of the rows": "SELECT if(id % 10 > 0, '', email), count(DISTINCT phone) FROM users GROUP BY 1",
}
SMALL_LIMIT, AMPLE_LIMIT = "256MiB", "64GiB"
MOST_PEAK_MB, MOST_SLOWDOWN = 448, 3


def measure(db: Minisql, title: str) -> list[str]:
    note(title)
    db.warm("users", "logs")
    command = db.command("-e", STATEMENTS[title])
    ample_ms, ample_mb, wanted = process.piped([*command, f"--memory-limit={AMPLE_LIMIT}"], ["cksum"])
    small_ms, small_mb, checksum = process.piped([*command, f"--memory-limit={SMALL_LIMIT}"], ["cksum"])
    if checksum != wanted:
        raise BenchError(f"the limit has changed the rows of {STATEMENTS[title]}")
    slowdown = small_ms / ample_ms
    figures = [report.ms(ample_ms), report.mb(ample_mb), report.ms(small_ms), report.mb(small_mb)]
    holds = slowdown <= MOST_SLOWDOWN and small_mb < MOST_PEAK_MB
    return [title, *figures, report.times(slowdown), report.verdict(holds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=pathlib.Path, help="the minisql program")
    parser.add_argument("--scale", type=float, default=1, metavar="N", help="multiply the number of files")
    parser.add_argument("--work", type=pathlib.Path, default=DEFAULT_WORK, metavar="DIR", help="where the lake stays")
    args = parser.parse_args()
    with workspace_in(args.work) as workspace:
        tables = workspace.lake(args.scale, ["users", "logs"])
        db = Minisql(args.binary.resolve(), tables, args.scale, workspace.fresh_folder())
        rows = [measure(db, title) for title in STATEMENTS]
    title = f"Spilling: at most {MOST_SLOWDOWN}× the time, in {report.mb(MOST_PEAK_MB)}"
    report.table(title, ["Statement", "In memory", "Peak", f"In {SMALL_LIMIT}", "Peak", "Ratio", "Result"], rows)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
