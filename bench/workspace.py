"""The work folder: the peers' environments, the lakes, and a scratch folder for one run."""

import contextlib
import dataclasses
import json
import os
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator

from query import Timing
from workload import WORK

BENCH = pathlib.Path(__file__).resolve().parent
PACKAGES = {
    "peers": ["pyarrow", "pyorc", "python-duckdb", "numpy", "matplotlib-base", "pip"],
    "delta": ["python=3.12", "deltalake=1.5", "pyarrow", "polars", "python-duckdb", "numpy"],
    "iceberg": ["pyiceberg", "sqlalchemy", "pyarrow", "numpy"],
    "ripgrep": ["ripgrep"],
    "trino": ["trino-server"],
    "spark": ["pyspark"],
}
CHDB = "chdb@3.4.0"  # ClickHouse 26.7 as a library, from its makers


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

    def node_modules(self) -> pathlib.Path:
        """The folder that holds ClickHouse, which is installed from npm on first use."""
        prefix = self.root / "chdb"
        if not (prefix / "node_modules/chdb").exists():
            note(f"installing {prefix}")
            command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(prefix), CHDB]
            subprocess.run(command, stdout=sys.stderr, check=True)
        return prefix / "node_modules"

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

    def time_peer(self, peer: str, names: list[str], scale: float) -> dict[str, Timing]:
        """Start a peer, time the queries of the named rows on it, and stop it."""
        lake = self.lake(scale, {table for name in names for table in WORK[name].query.tables(peer).values()})
        python = self.environment("spark" if peer == "spark" else "peers") / "python"
        programs = self.environment(peer if peer in PACKAGES else "peers")
        env = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        # The peers link the AWS SDK, which may otherwise ask the network whether it runs in the cloud.
        env["AWS_EC2_METADATA_DISABLED"] = "true"
        if peer == "clickhouse":
            env["NODE_PATH"] = str(self.node_modules())
        output = self.scratch / f"{peer}.json"
        note(f"timing {peer}: {' '.join(names)}")
        command = [str(python), str(BENCH / "peers.py"), peer, str(lake), str(scale), str(output), *names]
        subprocess.run(command, cwd=self.scratch, env=env, stdout=sys.stderr, check=True)
        return {name: Timing(**timing) for name, timing in json.loads(output.read_text()).items()}

    def draw_chart(self, panels: dict[str, dict[str, float]], path: pathlib.Path) -> None:
        python = self.environment("peers") / "python"
        subprocess.run([python, BENCH / "chart.py", path], input=json.dumps(panels), text=True, check=True)


@contextlib.contextmanager
def workspace_in(folder: pathlib.Path) -> Iterator[Workspace]:
    """The scratch folder lies beside the lakes, so that their files can be linked into it."""
    root = folder.resolve()
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root, prefix="run-") as scratch:
        yield Workspace(root, pathlib.Path(scratch))
