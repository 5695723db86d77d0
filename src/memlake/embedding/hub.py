"""Download a model's files from the Hugging Face Hub, with a progress bar on stderr."""

import hashlib
import sys
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import tqdm

from memlake.errors import ModelError

_LOGGED_EVERY_SECONDS = 10
_ANSWER_SECONDS = 10


class _Progress(tqdm):
    """The hub's bar, which it would hide from a log. A silent minute there looks like a hang."""

    def __init__(self, **options: Any) -> None:
        if sys.stderr is not None and not sys.stderr.isatty():
            options |= {"disable": False, "mininterval": _LOGGED_EVERY_SECONDS}
        super().__init__(**options)  # type: ignore[no-untyped-call]


def list_files(model: str) -> list[str]:
    return [
        file.rfilename for file in huggingface_hub.model_info(model, timeout=_ANSWER_SECONDS).siblings or []
    ]


def download(model: str, file: str, *, into: Path, revision: str | None = None) -> Path:
    # Ask once first: with no network, the download itself would keep a command waiting through its retries.
    url = huggingface_hub.hf_hub_url(model, file, revision=revision)
    huggingface_hub.get_hf_file_metadata(url, timeout=_ANSWER_SECONDS)
    path = huggingface_hub.hf_hub_download(
        model, file, revision=revision, local_dir=into, tqdm_class=_Progress
    )
    return Path(path)


def download_checked(model: str, file: str, sha256: str, *, revision: str, into: Path) -> Path:
    """A file with known content. A copy that other programs left in the hub's own cache will do."""
    cached = huggingface_hub.try_to_load_from_cache(model, file)
    for path in (cached, into / file):
        if isinstance(path, str | Path) and _has_digest(Path(path), sha256):
            return Path(path)
    try:
        path = download(model, file, into=into, revision=revision)
    except HfHubHTTPError:  # Some mirrors serve only the main branch.
        path = download(model, file, into=into)
    if not _has_digest(path, sha256):
        path.unlink()
        raise ModelError(f"The download of {model}/{file} has the wrong checksum. Run `memlake init` again.")
    return path


def _has_digest(path: Path, sha256: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256
