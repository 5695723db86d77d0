"""Where `speed.py` works: a virtual environment for each system, a scratch home, and timed processes."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PACKAGES = {
    "memlake": [str(HERE.parent)],
    "mem0ai": ["mem0ai==2.2.1", "onnxruntime", "tokenizers<1"],
    "mcp-memory-service": ["mcp-memory-service[sqlite]==12.4.0", "tokenizers<1"],
}
QUIET = {
    "MEM0_TELEMETRY": "False",
    "ANONYMIZED_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MCP_MDNS_ENABLED": "false",
    "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
}
FETCH_MODELS = """
import shutil
from huggingface_hub import hf_hub_download
from memlake.config import load_config
from memlake.service.core import Core
from speed_worker import MINILM

Core(load_config()).embedder.prepare()
MINILM.mkdir(parents=True, exist_ok=True)
for name in ("onnx/model.onnx", "tokenizer.json"):
    if not (target := MINILM / name.removeprefix("onnx/")).exists():
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), target)
"""
BLOCKS = HERE.parent / "src" / "memlake" / "store" / "sqlite" / "blocks.py"  # how vectors are packed
NOT_INSTALLED_BY_US = ("pip", "setuptools", "pkg_resources", "_distutils_hack")


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory, mapped files included
    output: str


class Bench:
    def __init__(self, folder, python):
        self.folder = folder.resolve()
        self.scratch = self.folder / "scratch"
        self.project = self.folder / "project"
        self._python = python
        foreign = ("MEMLAKE_", "PYTHON", "XDG_", "CLAUDE", "ANTHROPIC_", "OPENAI_", "MCP_", "MEM0_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.environment |= QUIET | {
            "HOME": str(self.folder / "home"),
            "MEMLAKE_CACHE": str(self.folder / "models"),
        }

    def prepare(self, systems):
        """Peers are installed once; memlake is installed again from this checkout."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        for folder in (self.scratch, self.project, self.folder / "home", self.folder / "stores"):
            folder.mkdir(parents=True, exist_ok=True)
        self.run(["git", "init", "--quiet"])
        for system in systems:
            installed = self.folder / "venvs" / system / "installed"
            if not installed.exists():
                subprocess.run([self._python, "-m", "venv", "--clear", installed.parent], check=True)
            if not installed.exists() or system == "memlake":
                subprocess.run(
                    [self.program(system, "pip"), "install", "-qqq", *PACKAGES[system]], check=True
                )
                installed.touch()
        store = self.scratch / "empty.db"
        self.run([self.program("memlake"), "-B", "-c", FETCH_MODELS], store, PYTHONPATH=str(HERE))

    def program(self, system, name="python"):
        return self.folder / "venvs" / system / "bin" / name

    def installed_megabytes(self, system):
        """Without bytecode, which only some installers write."""
        [packages] = (self.folder / "venvs" / system).glob("lib/python*/site-packages")
        tops = [top for top in packages.iterdir() if top.name.partition("-")[0] not in NOT_INSTALLED_BY_US]
        files = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
        return sum(path.stat().st_size for path in files if path.suffix != ".pyc") / 2**20

    def run(self, command, store=None, *, stdin="", **variables):
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            given.write(stdin.encode())
            given.seek(0)
            started = time.perf_counter()
            process = self.start(command, store, variables, stdin=given, stdout=out, stderr=err)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            err.seek(0)
            if process.returncode:
                sys.exit(f"{' '.join(map(str, command))} failed:\n{err.read().decode()}")
            return Run(
                seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), out.read().decode()
            )

    def start(self, command, store, variables=None, **streams):
        environment = self.environment | {"MEMLAKE_DB": str(store or "")} | (variables or {})
        return subprocess.Popen(command, cwd=self.project, env=environment, **streams)

    def memlake(self, store, *arguments, stdin=""):
        return self.run([self.program("memlake", "memlake"), *arguments], store, stdin=stdin)

    def work(self, system, action, store, texts):
        """Have `speed_worker.py` add or search for each text. Returns its run and each call's seconds."""
        run = self.run(
            [self.program(system), HERE / "speed_worker.py", system, action, store, self._file(texts)]
        )
        report = json.loads(run.output.splitlines()[-1])
        if not all(report["results"]):
            sys.exit(f"{system} gave nothing for {report['results'].count(0)} calls of {action}.")
        return run, report["seconds"]

    def filled(self, size, texts):
        """A store of derived records. It is kept for later runs, until the texts or the format change."""
        with closing(sqlite3.connect(self.scratch / "empty.db")) as empty:
            schema = empty.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
        digest = hashlib.sha256(repr((schema, texts, BLOCKS.read_bytes())).encode()).hexdigest()[:8]
        store = self.folder / "stores" / f"{size}-{digest}.db"
        if not store.exists():
            for outdated in store.parent.glob(f"{size}-*.db*"):
                outdated.unlink()
            self._stores("fill", self.scratch / "filling.db", str(size), self._file(texts))
            (self.scratch / "filling.db").replace(store)
        return store

    def copy(self, store, name):
        return Path(shutil.copy(store, self.scratch / f"{name}-{store.name}"))

    def count_vectors(self, store):
        with closing(sqlite3.connect(store)) as db:
            return db.execute("SELECT count(*) FROM vectors").fetchone()[0]

    def overlap(self, store, queries):
        return self._stores("overlap", store, self._file(queries))

    def _stores(self, *arguments):
        command = [self.program("memlake"), HERE / "speed_stores.py", *arguments]
        return json.loads(self.run(command, OPENBLAS_NUM_THREADS="1").output)

    def _file(self, texts):
        path = self.scratch / "texts.json"
        path.write_text(json.dumps(texts), encoding="utf-8")
        return path
