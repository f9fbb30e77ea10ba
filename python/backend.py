"""Builds the wheel. The work is one `go build`, so installing needs Go and a C compiler, and fetches no Python tool."""

import base64
import hashlib
import os
import pathlib
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile

HERE = pathlib.Path(__file__).resolve().parent
VERSION = "0.1.0"
RELEASE = f"minisql-{VERSION}"
METADATA = f"""Metadata-Version: 2.2
Name: minisql
Version: {VERSION}
Summary: Finds one key in a data lake in milliseconds
Requires-Python: >=3.10
Requires-Dist: pyarrow>=20
"""
# In a source archive, the checkout's folders lie below this one.
PACKED = HERE / "checkout"
ENGINE_SOURCES = ["go.mod", "go.sum", "catalog", "engine", "exec", "hindex", "internal", "python/native"]


def _checkout() -> pathlib.Path:
    return PACKED if PACKED.exists() else HERE.parent


def _compiled_engine() -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        library = pathlib.Path(scratch, "engine.so")
        command = [
            "go",
            "build",
            "-buildmode=c-shared",
            "-trimpath",
            "-buildvcs=false",
            "-ldflags=-s -w",
            "-o",
            str(library),
        ]
        try:
            subprocess.run(
                command, cwd=_checkout() / "python/native", env=os.environ | {"CGO_ENABLED": "1"}, check=True
            )
        except FileNotFoundError:
            raise SystemExit("building minisql needs Go 1.26, and there is no `go` on PATH") from None
        return library.read_bytes()


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    info = f"{RELEASE}.dist-info"
    files = {f"minisql/{path.name}": path.read_bytes() for path in sorted(HERE.glob("minisql/*.*"))}
    files["minisql/engine.so"] = _compiled_engine()
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: minisql\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    records = "".join(_record(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{records}{info}/RECORD,,\n".encode()
    wheel = pathlib.Path(wheel_directory, f"{RELEASE}-{tag}.whl")
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel.name


def _without_tests(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if entry.name.endswith(("testdata", "_test.go", "__pycache__")) else entry


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = pathlib.Path(sdist_directory, f"{RELEASE}.tar.gz")
    with tarfile.open(path, "w:gz") as archive, tempfile.NamedTemporaryFile("w") as metadata:
        print(METADATA, file=metadata, flush=True)
        archive.add(metadata.name, f"{RELEASE}/PKG-INFO")
        for name in ["pyproject.toml", "backend.py", "minisql"]:
            archive.add(HERE / name, f"{RELEASE}/{name}", filter=_without_tests)
        for name in ENGINE_SOURCES:
            archive.add(_checkout() / name, f"{RELEASE}/{PACKED.name}/{name}", filter=_without_tests)
    return path.name
