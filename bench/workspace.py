"""The work folder: the peers' environments, the lakes, and a scratch folder for one run."""

import dataclasses
import json
import os
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable

from workload import QUERIES, Timing, peer_table

BENCH = pathlib.Path(__file__).resolve().parent
PACKAGES = {
    "peers": ["pyarrow", "pyorc", "python-duckdb", "numpy", "matplotlib-base"],
    "trino": ["trino-server"],
    "spark": ["pyspark"],
}


def note(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


@dataclasses.dataclass(frozen=True)
class Workspace:
    root: pathlib.Path
    scratch: pathlib.Path

    def environment(self, name: str) -> pathlib.Path:
        """The bin folder of a conda-forge environment, which is installed on first use."""
        prefix = self.root / name
        if not (prefix / "bin").exists():
            note(f"installing {prefix}")
            command = ["micromamba", "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge", *PACKAGES[name]]
            subprocess.run(command, stdout=sys.stderr, check=True)
        return prefix / "bin"

    def lake(self, scale: float, tables: Iterable[str]) -> pathlib.Path:
        """The lake of a scale, after writing those of the tables that it lacks."""
        lake = self.root / ("lake" if scale == 1 else f"lake-x{scale:g}")
        for table in tables:
            if not (lake / "bench.db" / table).exists():
                python = self.environment("peers") / "python"
                note(f"writing {table} in {lake}")
                subprocess.run([python, BENCH / "make_lake.py", lake, table, f"--scale={scale}"], check=True)
                os.sync()  # or write-back would compete with the first timings
        return lake

    def fresh_folder(self) -> pathlib.Path:
        return pathlib.Path(tempfile.mkdtemp(dir=self.scratch))

    def build(self, package: str) -> pathlib.Path:
        binary = self.scratch / pathlib.Path(package).name
        note(f"building {package}")
        env = os.environ | {"CGO_ENABLED": "0"}
        subprocess.run(["go", "build", "-o", binary, package], cwd=BENCH.parent, env=env, check=True)
        return binary

    def time_peer(self, peer: str, queries: list[str], scale: float) -> dict[str, Timing]:
        """Start a peer, time the queries on it, and stop it."""
        lake = self.lake(scale, {peer_table(peer, QUERIES[name]) for name in queries})
        python = self.environment("spark" if peer == "spark" else "peers") / "python"
        programs = self.environment(peer if peer in PACKAGES else "peers")
        output = self.scratch / f"{peer}.json"
        note(f"timing {peer}: {' '.join(queries)}")
        subprocess.run(
            [python, BENCH / "peers.py", peer, lake, str(scale), output, *queries],
            cwd=self.scratch,
            env=os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
            stdout=sys.stderr,
            check=True,
        )
        return {name: Timing(**timing) for name, timing in json.loads(output.read_text()).items()}

    def draw_chart(self, panels: dict[str, dict[str, float]], path: pathlib.Path) -> None:
        python = self.environment("peers") / "python"
        subprocess.run([python, BENCH / "chart.py", path], input=json.dumps(panels), text=True, check=True)
