"""Run statements that outgrow a small memory limit, beside the same statements with room for all their rows."""

import process
import report
from program import Minisql
from query import BenchError
from workspace import note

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


def print_table(db: Minisql) -> None:
    rows = [measure(db, title) for title in STATEMENTS]
    title = f"Spilling: at most {MOST_SLOWDOWN}× the time, in {report.mb(MOST_PEAK_MB)}"
    report.table(title, ["Statement", "In memory", "Peak", f"In {SMALL_LIMIT}", "Peak", "Ratio", "Result"], rows)
