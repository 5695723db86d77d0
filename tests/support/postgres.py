"""A throwaway PostgreSQL server, made with the programs on PATH.

`python -m tests.support.postgres COMMAND...` runs a command with MEMLAKE_TEST_POSTGRES naming one.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A context manager. `durable=False` skips fsync, which only matters if the machine itself fails."""

    def __init__(self, *, durable=False):
        self.port = free_port()
        self.url = f"postgresql://memlake@127.0.0.1:{self.port}/postgres"
        self._durable = durable
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="memlake-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        locale = ("--no-locale", "--locale-provider=icu", "--icu-locale=en")  # sorts as real servers do
        self._run("initdb", "--username=memlake", "--auth=trust", "--encoding=UTF8", "--no-sync", *locale)
        with (self._folder / "data" / "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
            )
            settings.write(f"fsync = {'on' if self._durable else 'off'}\nmax_connections = 200\n")
        self.start()
        return self

    def __exit__(self, *exception):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", f"--log={self._folder / 'log'}")

    def stop(self):
        """Stop as in a crash: clients are cut off, and the next start replays the log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *arguments):
        subprocess.run(
            [program, f"--pgdata={self._folder / 'data'}", *arguments],
            user=self._user,
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )


if __name__ == "__main__":
    if not shutil.which("initdb"):
        sys.exit("PostgreSQL's initdb is not on PATH. Install PostgreSQL and pgvector 0.8 or newer.")
    with Postgres() as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"MEMLAKE_TEST_POSTGRES": server.url}))
