"""memory-lake-sdk's backend rules, which a folder and the store must both follow."""

import stat
import zipfile

import pytest

from memlake import (
    FileSystemMemoryBackend,
    MemoryBackendError,
    MemoryFileOperationError,
    MemoryPathError,
    MemorySDKError,
    StoreMemoryBackend,
)
from memlake.files import archive
from memlake.files.edits import MAX_FILE_BYTES


def write_zip(file, entries):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, data in entries:
            zipped.writestr(name, data)
    return file


def link_entry():
    entry = zipfile.ZipInfo("link")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


class BackendRules:
    def test_a_view_is_numbered(self, backend):
        assert backend.create("/memories/a.md", "a\r\nb\r\nc\r\n") is None
        ranges = [None, (2, -1), [0, 1], (3, 2)]
        assert [backend.view("/memories/a.md", view_range) for view_range in ranges] == [
            "   1: a\n   2: b\n   3: c",
            "   2: b\n   3: c",
            "   1: a",
            "",
        ]

    def test_listings_and_statistics_leave_out_hidden_files(self, backend):
        assert backend.view("/memories") == "Directory: /memories\n"
        for path, text in {"d.md": "咖啡", "d/n": "x", ".hidden/big.md": "x" * 99, "d/.draft": ""}.items():
            backend.create(f"/memories/{path}", text)
        assert backend.view("/memories/") == "Directory: /memories\n- d/\n- d.md"
        assert backend.list_memories() == ["/memories/d/", "/memories/d/n", "/memories/d.md"]
        assert backend.list_memories("/memories/.hidden") == ["/memories/.hidden/big.md"]
        assert [backend.memory_exists(f"/memories/{name}") for name in ("d", "d/n", "e")] == [
            True,
            True,
            False,
        ]
        assert backend.get_memory_stats() == {
            "total_files": 2,
            "total_directories": 1,
            "total_size_bytes": 7,
            "largest_file": "d.md",
            "largest_file_size": 6,
            "file_types": {".md": 1, "无扩展名": 1},
        }

    @pytest.mark.parametrize(
        ("method", "arguments", "message"),
        [
            ("str_replace", ("/memories/d/a.md", "tea", "x"), "lines 1, 2"),
            ("str_replace", ("/memories/d/a.md", "tea", None), "new_str"),
            ("str_replace", ("/memories/d", "tea", "x"), "is a directory"),
            ("insert", ("/memories/d/a.md", 3, "x"), r"\[0, 2\]"),
            ("insert", ("/memories/d/a.md", "1", "x"), "whole number"),
            ("view", ("/memories/d/a.md", [1]), "two whole numbers"),
            ("create", ("/memories/d/a.md", "x" * (MAX_FILE_BYTES + 1)), "4 MiB"),
            ("create", ("/memories/d/a.md", "a\0b"), "NUL"),
            ("create", ("/memories/d/a.md", "a\ud800"), "surrogate"),
            ("create", ("/memories", "x"), "is a directory"),
            ("rename", ("/memories/d", "/memories" + "/x" * 32), "32 levels"),
            ("rename", ("/memories/d", "/memories"), "already exists"),
            ("list_memories", ("/memories/d/a.md",), "not a directory"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_a_refusal_says_why_and_changes_nothing(self, backend, method, arguments, message):
        backend.create("/memories/d/a.md", "tea\ntea")
        with pytest.raises(MemorySDKError, match=message):
            getattr(backend, method)(*arguments)
        assert backend.list_memories() == ["/memories/d/", "/memories/d/a.md"]
        assert backend.view("/memories/d/a.md") == "   1: tea\n   2: tea"

    def test_the_root_is_cleared_but_never_deleted(self, backend):
        backend.create("/memories/.d/a.md", "a")
        with pytest.raises(MemoryPathError):
            backend.delete("/memories/.d/../")
        backend.clear_all_memory()
        assert not backend.memory_exists("/memories/.d")
        assert backend.memory_exists("/memories")

    def test_a_backup_restores_under_the_name_it_was_asked_for(self, backend, tmp_path):
        for path, text in {"p.xml": "咖啡\r\n", "d/笔记": "", ".git/HEAD": "main", "e/.keep": "k"}.items():
            backend.create(f"/memories/{path}", text)
        backend.backup_memory(tmp_path / "b.bak")
        with zipfile.ZipFile(tmp_path / "b.zip") as zipped:
            assert {name: zipped.read(name).decode() for name in zipped.namelist()} == {
                "d/笔记": "",
                "p.xml": "咖啡\r\n",
            }
        backend.delete("/memories/d")
        backend.create("/memories/d", "a file where the directory was")
        backend.create("/memories/p.xml", "changed")
        backend.restore_memory(str(tmp_path / "b.bak"))
        assert backend.list_memories() == [
            "/memories/d/",
            "/memories/d/笔记",
            "/memories/e/",
            "/memories/p.xml",
        ]
        assert backend.view("/memories/p.xml") == "   1: 咖啡"
        assert backend.view("/memories/.git/HEAD") == "   1: main"
        assert backend.view("/memories/e/.keep") == "   1: k"

    def test_backups_named_by_date_do_not_replace_each_other(self, backend, tmp_path):
        for day in ("01", "02"):
            backend.create("/memories/day", day)
            backend.backup_memory(tmp_path / f"notes-2026.03.{day}")
        backend.restore_memory(tmp_path / "notes-2026.03.01")
        assert backend.view("/memories/day") == "   1: 01"

    @pytest.mark.filterwarnings("ignore:Duplicate name")
    def test_a_bad_archive_changes_nothing(self, backend, tmp_path):
        backend.create("/memories/kept.md", "kept")
        bad_entries = [
            "../out.md",
            "..\\out.md",
            "/abs.md",
            "C:/abs.md",
            "good.md",
            "good.md/inner",
            link_entry(),
        ]
        files = [
            write_zip(tmp_path / f"{number}.zip", [("good.md", "good"), (entry, "text")])
            for number, entry in enumerate(bad_entries)
        ]
        files.append(write_zip(tmp_path / "big.zip", [("big.md", "x" * (MAX_FILE_BYTES + 1))]))
        whole = write_zip(tmp_path / "whole.zip", [("good.md", "good"), (zipfile.ZipInfo("b"), "payload")])
        data = whole.read_bytes()
        for name, content in {
            "text": b"text",
            "cut": data[:-30],
            "rot": data.replace(b"payl", b"PAYL"),
        }.items():
            files.append(tmp_path / f"{name}.zip")
            files[-1].write_bytes(content)
        for file in [*files, tmp_path / "absent.zip"]:
            with pytest.raises(MemoryFileOperationError, match=file.name) as refusal:
                backend.restore_memory(file)
            assert str(tmp_path) not in str(refusal.value)
            assert backend.list_memories() == ["/memories/kept.md"]


class TestFolder(BackendRules):
    @pytest.fixture
    def backend(self, tmp_path):
        return FileSystemMemoryBackend(tmp_path / "memory")


class TestStore(BackendRules):
    @pytest.fixture
    def backend(self, bare_memory):
        return StoreMemoryBackend(bare_memory)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_names_are_read_as_other_systems_zip_them(tmp_path, encoding):
    name = "笔记\\咖啡.md".encode(encoding)
    stand_in = b"n" * len(name)
    file = write_zip(tmp_path / "a.zip", [("d/", ""), (stand_in.decode(), "x"), ("__MACOSX/._a", "\0")])
    file.write_bytes(file.read_bytes().replace(stand_in, name))
    assert list(archive.read_archive(file)) == [("/memories/笔记/咖啡.md", b"x")]


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_UNPACKED_BYTES"])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 1)
    with pytest.raises(MemoryBackendError, match="A backup may have"):
        archive.read_archive(write_zip(tmp_path / "a.zip", [("a", "a"), ("b", "b")]))


def test_damage_to_any_byte_is_refused_or_harmless(tmp_path):
    file = write_zip(tmp_path / "a.zip", [(zipfile.ZipInfo("a.md"), b"stored"), ("d/b.md", b"deflated " * 9)])
    sound, contents = file.read_bytes(), list(archive.read_archive(file))
    for position, byte in enumerate(sound):
        for damaged in {0, byte ^ 0x40, ord("/")}:
            file.write_bytes(sound[:position] + bytes([damaged]) + sound[position + 1 :])
            try:
                files = archive.read_archive(file)
            except MemoryFileOperationError:
                continue
            assert list(files) == contents
