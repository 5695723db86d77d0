"""Every scenario passes on a sound target, and fails on one that has the fault it looks for."""

import re
import threading
import unicodedata
from contextlib import suppress

import pytest
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from memlake import (
    AsyncMemoryBackendTool,
    FilesystemMemory,
    FileSystemMemoryBackend,
    MemoryBackendTool,
    StoreMemoryBackend,
)
from memlake.conformance import conformance_tests, run_conformance, store_target
from memlake.conformance.suite import LEVELS
from memlake.errors import InputError
from memlake.sdk.store import RawStoreMemory


class Sound:
    """A correct target in a dictionary, so that a fault put into it can touch no real file."""

    def __init__(self):
        self.files = {}
        self.lock = threading.Lock()

    def check(self, path):
        if not re.fullmatch(r"/memories(/(?!\.\.?(/|$))[^/\\%\0]+)+", path):
            raise ValueError(path)

    def below(self, path):
        return [name for name in self.files if name == path or name.startswith(path + "/")]

    def view(self, path, view_range=None):
        if path not in self.files and (self.below(path) or path == "/memories"):
            return "\n".join(self.below(path))
        first, last = view_range or (1, -1)
        return "\n".join(self.files[path].split("\n")[first - 1 : None if last == -1 else last])

    def create(self, path, text):
        self.check(path)
        if any(name.startswith(path + "/") or path.startswith(name + "/") for name in self.files):
            raise FileExistsError(path)
        self.files[path] = text

    def str_replace(self, path, old, new):
        if not old or old not in self.files[path]:
            raise ValueError(old)
        self.files[path] = self.files[path].replace(old, new, 1)

    def insert(self, path, after, text):
        with self.lock:
            lines = self.files[path].split("\n")
            if after < 0:
                raise ValueError(after)
            self.files[path] = "\n".join([*lines[:after], text, *lines[after:]])

    def delete(self, path):
        self.check(path)
        for name in self.below(path) or [path]:
            del self.files[name]

    def rename(self, old, new):
        self.check(old)
        if self.below(new) or new.startswith(old + "/"):
            raise FileExistsError(new)
        for name in self.below(old) or [old]:
            self.files[new + name.removeprefix(old)] = self.files.pop(name)


def changed(method, change):
    """A fault that alters the arguments of one method."""
    return {method: lambda self, *arguments: getattr(Sound, method)(self, *change(*arguments))}


def lets_through(pattern):
    return {"check": lambda self, path: re.search(pattern, path) or Sound.check(self, path)}


def says_nothing(method):
    def quiet(self, *arguments):
        with suppress(KeyError, ValueError, FileExistsError):
            getattr(Sound, method)(self, *arguments)

    return {method: quiet}


def copy_instead(self, old, new):
    self.files[new] = self.files[old]


def substitute(self, path, old, new):
    self.files[path] = re.sub(old, lambda match: new, self.files[path], count=1)


def replace_all(self, path, old, new):
    self.files[path] = self.files[path].replace(old, new)


def unlocked_insert(self, path, after, text, both_have_read=threading.Barrier(2)):  # noqa: B008
    before = self.files[path]
    if threading.current_thread() is not threading.main_thread():
        both_have_read.wait(30)
    self.files[path] = f"{text}\n{before}"


def stale_view(self, path, view_range=None):
    """Its cache is dropped by no write, which only a file that is viewed twice can show."""
    cache = vars(self).setdefault("cache", {})
    return cache.setdefault(path, Sound.view(self, path, view_range))


FAULTS = {
    "op:create+view": changed("create", lambda path, text: (path, text[:-1])),
    "op:str_replace": changed("str_replace", lambda path, old, new: (path, old, f"{old} {new}")),
    "op:insert": changed("insert", lambda path, after, text: (path, max(after - 1, 0), text)),
    "op:rename": {"rename": copy_instead},
    "op:delete": {"delete": lambda self, path: None},
    "op:view-directory": {"below": lambda self, path: Sound.below(self, path)[:1]},
    "op:create-overwrite": {"create": lambda self, path, text: self.files.setdefault(path, text)},
    "op:insert-head": changed("insert", lambda path, after, text: (path, after or 1, text)),
    "op:insert-append": changed("insert", lambda path, after, text: (path, after % 999, text)),
    "op:rename-cross-dir": changed("rename", lambda old, new: (old, new.replace("/sub/", "/"))),
    "range:lines": changed("view", lambda path, view_range=None: (path,)),
    "range:past-end": changed("view", lambda path, span=None: (path, span and [span[0], abs(span[1])])),
    "edit:repeated-match": {"str_replace": replace_all},
    "edit:literal": {"str_replace": substitute},
    "text:unicode": changed("create", lambda path, text: (path, unicodedata.normalize("NFC", text))),
    "text:white-space": changed("create", lambda path, text: (path, text.strip())),
    "text:crlf": changed("create", lambda path, text: (path, text.replace("\r\n", "\n"))),
    "text:separators": changed("create", lambda path, text: (path, "\n".join(text.splitlines()))),
    "dir:delete": {"below": lambda self, path: [name for name in self.files if name.startswith(path)]},
    "dir:rename": {"rename": lambda self, old, new: self.files.update({new: self.files.pop(old)})},
    "error:missing-file": says_nothing("delete"),
    "error:bad-edit": says_nothing("str_replace"),
    "error:rename-onto-existing": {"rename": copy_instead},
    "error:file-or-directory": {"create": lambda self, path, text: self.files.update({path: text})},
    "concurrent:inserts": {"insert": unlocked_insert},
    "model:random-operations": {"view": stale_view},
    "path:outside-root": lets_through("^(?!/memories)"),
    "path:look-alike-root": lets_through("^/memories[^/]"),
    "path:traversal": lets_through(r"a/\.\./\.\./"),
    "path:backslash": lets_through(r"\\"),
    "path:encoded": lets_through("%25"),
    "path:nul": lets_through("\0"),
    "path:move-into-itself": says_nothing("rename"),
    "path:root-is-kept": changed("delete", lambda path: (path.rstrip("/"),)) | lets_through("^/memories$"),
}

test_the_sound_target = conformance_tests(Sound, level="extended")


def failures(target, **options):
    report = run_conformance(target, level="extended", **options)
    return {result.name: result.detail for result in report.results if not result.passed}


@pytest.mark.parametrize("scenario", LEVELS["extended"])
def test_each_scenario_fails_on_its_fault(scenario):
    broken = type("Broken", (Sound,), FAULTS[scenario])
    with pytest.raises(pytest.fail.Exception):
        conformance_tests(broken, level="extended")(scenario)


def test_the_reference_passes_and_is_left_empty(tmp_path):
    files = FilesystemMemory(tmp_path)
    assert failures(files) == {}
    assert files.view("/memories") == ""


def test_the_scratch_store_passes():
    assert failures(store_target()) == {}


def test_a_store_passes_under_the_raw_rules(bare_memory):
    assert failures(RawStoreMemory(bare_memory)) == {}


def test_a_store_passes_through_the_tool(bare_memory):
    assert failures(MemoryBackendTool(StoreMemoryBackend(bare_memory)), profile="anthropic") == {}


def test_numbered_views_pass_the_anthropic_profile(tmp_path):
    backend = FileSystemMemoryBackend(tmp_path)
    assert failures(backend, profile="anthropic") == {}
    assert run_conformance(AsyncMemoryBackendTool(backend), profile="anthropic").all_pass


def test_anthropics_own_tool_scores_as_it_does_in_the_original_suite(tmp_path):
    tool = BetaLocalFilesystemMemoryTool(str(tmp_path))
    results = run_conformance(tool).results
    assert [number for number, result in enumerate(results, start=1) if not result.passed] == [3, 7, 8, 9]
    assert run_conformance(tool, profile="anthropic").all_pass


def test_the_anthropic_profile_wants_its_own_refusals():
    assert set(failures(Sound(), profile="anthropic")) == {"op:insert-append", "edit:repeated-match"}


def hides_the_root(self, path, view_range=None):
    return "" if path == "/memories" else Sound.view(self, path, view_range)


@pytest.mark.parametrize("view", [Sound.view, hides_the_root])
def test_files_already_there_survive_a_target_that_would_delete_its_root(view):
    target = type("Broken", (Sound,), FAULTS["path:root-is-kept"] | {"view": view})()
    target.create("/memories/test/note.md", "mine")
    report = run_conformance(target, level="extended")
    assert target.files == {"/memories/test/note.md": "mine"}
    assert [result.name for result in report.results if result.skipped] == ["path:root-is-kept"]
    assert (report.total, report.all_pass) == (len(report.results) - 1, True)


def test_an_object_without_the_operations_fails_the_ten():
    report = run_conformance(object())
    assert (report.server_name, report.passed, report.failed) == ("anonymous", 0, 10)


@pytest.mark.parametrize("option", ["level", "profile"])
def test_an_unknown_option_is_refused(option):
    with pytest.raises(InputError, match=option):
        run_conformance(Sound(), **{option: "strict"})
