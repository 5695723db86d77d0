"""What only a folder has: a layout, links, other processes and a disk that fails."""

import errno
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from memlake import FilesystemMemory, FileSystemMemoryBackend, MemoryFileOperationError, MemoryPathError
from memlake.files import folder

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and modes")


@pytest.fixture
def files(tmp_path):
    return FilesystemMemory(tmp_path / "root")


def test_the_two_layouts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    FileSystemMemoryBackend().create("/memories/d/a.md", "a\r\n")
    FilesystemMemory("~/.memory-api").create("/memories/d/a.md", "b\n")
    assert (tmp_path / "memory/memories/d/a.md").read_bytes() == b"a\r\n"
    assert (tmp_path / ".memory-api/d/a.md").read_bytes() == b"b\n"


def test_raw_writes_are_acknowledged(files):
    path, new = "/memories/a.md", "/memories/.b"
    assert files.create(path, "咖啡 x x") == {"ok": True, "path": path, "bytes": 10}
    assert files.str_replace(path, "x", "y") == {"ok": True, "path": path, "replacements": 1}
    assert files.insert(path, insert_line=99, text="z") == {"ok": True, "path": path, "inserted_at_line": 2}
    assert files.rename(path, new) == {"ok": True, "old_path": path, "new_path": new}
    assert (files.view("/memories"), files.view(new)) == (new, "咖啡 y x\nz")
    assert files.delete(new) == {"ok": True, "path": new}


@pytest.mark.parametrize(
    ("method", "arguments", "error"),
    [
        ("view", ("/memories/absent",), FileNotFoundError),
        ("view", ("/memories/a", [0, 1]), ValueError),
        ("view", ("/memories/a", [2, 1]), ValueError),
        ("create", ("/memories/../a", "x"), ValueError),
        ("str_replace", ("/memories/a", "absent", "x"), ValueError),
        ("rename", ("/memories/a", "/memories/a"), FileExistsError),
    ],
)
def test_raw_errors_are_the_built_in_ones(files, method, arguments, error):
    files.create("/memories/a", "a\nb")
    with pytest.raises(error):
        getattr(files, method)(*arguments)


@posix_only
def test_a_link_that_leads_out_is_neither_followed_nor_listed(files, tmp_path):
    secret = tmp_path / "outside" / "secret.md"
    secret.parent.mkdir()
    secret.write_bytes(b"secret")
    files.create("/memories/a.md", "a")
    (files.root / "out").symlink_to(secret.parent)
    (files.root / "dangling").symlink_to(secret.with_name("new.md"))
    attempts = [
        lambda: files.view("/memories/out/secret.md"),
        lambda: files.create("/memories/dangling", "x"),
        lambda: files.delete("/memories/out/secret.md"),
        lambda: files.rename("/memories/a.md", "/memories/out/a.md"),
    ]
    for attempt in attempts:
        with pytest.raises(MemoryPathError, match="leads out"):
            attempt()
    assert files.view("/memories") == "/memories/a.md"
    folder.Folder(files.root).clear()
    assert list(secret.parent.iterdir()) == [secret]


@posix_only
def test_links_inside_cannot_delete_the_root_or_trap_a_listing(files):
    files.create("/memories/d/a.md", "a")
    (files.root / "self").symlink_to(files.root)
    (files.root / "loop").symlink_to("loop")
    os.mkfifo(files.root / "pipe")
    assert list(folder.Folder(files.root).files()) == [("/memories/d/a.md", b"a")]
    with pytest.raises(MemoryPathError, match="into itself"):
        files.rename("/memories/d", "/memories/self/d/inner/d")
    files.delete("/memories/self/")
    assert files.view("/memories/d") == "/memories/d/a.md"


@posix_only
def test_new_files_are_private_and_old_ones_keep_their_mode(files):
    files.create("/memories/a.md", "a")
    assert [path.stat().st_mode & 0o777 for path in (files.root, files.root / "a.md")] == [0o700, 0o600]
    (files.root / "a.md").chmod(0o640)
    files.insert("/memories/a.md", 0, "b")
    assert (files.root / "a.md").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("name", ["C:", "a.md:stream", "NUL", "con.txt", "a.", "a?"])
def test_windows_refuses_names_that_it_would_misread(files, monkeypatch, name):
    monkeypatch.setattr(folder, "_WINDOWS", True)
    with pytest.raises(MemoryPathError, match="Windows"):
        files.create(f"/memories/{name}", "x")


def test_inserts_from_several_processes_all_survive(files):
    files.create("/memories/log.md", "")
    script = (
        "import sys; from memlake import FilesystemMemory\n"
        "files = FilesystemMemory(sys.argv[1]); print(flush=True); input()\n"
        "for n in range(25): files.insert('/memories/log.md', 0, f'{sys.argv[2]}{n}')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, files.root, name], **pipes) for name in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:  # all are ready, so they start together
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
    assert sorted(files.view("/memories/log.md").split()) == sorted(
        f"{w}{n}" for w in "abc" for n in range(25)
    )


def test_a_full_disk_keeps_the_old_text_and_shows_no_host_path(files, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device", str(files.root))

    files.create("/memories/a.md", "old")
    before = set(files.root.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError) as failure:
        files.create("/memories/a.md", "new")
    assert str(failure.value) == "/memories/a.md could not be changed: No space left on device."
    assert (files.view("/memories/a.md"), set(files.root.iterdir())) == ("old", before)


def test_a_restore_that_fails_halfway_puts_everything_back(tmp_path, monkeypatch):
    backend = FileSystemMemoryBackend(tmp_path)
    backend.create("/memories/new.md", "new")
    backend.backup_memory(tmp_path / "b.zip")
    backend.rename("/memories/new.md", "/memories/old.md")
    before = set(backend.memory_root.iterdir())
    rename = Path.rename

    def failing(source, destination):
        if source.name == "new.md":
            raise PermissionError(errno.EACCES, "Permission denied")
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(MemoryFileOperationError, match="Permission denied"):
        backend.restore_memory(tmp_path / "b.zip")
    assert set(backend.memory_root.iterdir()) == before


def test_a_backup_that_could_not_be_restored_does_not_replace_a_good_one(tmp_path):
    backend = FileSystemMemoryBackend(tmp_path)
    backend.backup_memory(tmp_path / "b.zip")
    good = (tmp_path / "b.zip").read_bytes()
    (backend.memory_root / "huge.md").write_bytes(b"x" * (5 << 20))
    with pytest.raises(MemoryFileOperationError, match=r"/memories/huge\.md has"):
        backend.backup_memory(tmp_path / "b.zip")
    assert (tmp_path / "b.zip").read_bytes() == good
    assert not list(tmp_path.glob("*.tmp"))


def test_a_backup_that_fails_lets_go_of_the_lock(tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    backend = FileSystemMemoryBackend(tmp_path)
    backend.create("/memories/a.md", "a")
    monkeypatch.setattr(zipfile.ZipFile, "writestr", full)
    monkeypatch.setattr(folder, "_LOCK_SECONDS", 0)
    with pytest.raises(MemoryFileOperationError) as failure:
        backend.backup_memory(tmp_path / "b.zip")
    backend.delete("/memories/a.md")  # while `failure` keeps the backup's frames alive
    assert "No space left" in str(failure.value)
