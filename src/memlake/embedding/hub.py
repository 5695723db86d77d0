"""Download a model's files from the Hugging Face Hub, with a progress bar on stderr."""

import hashlib
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError

from memlake.errors import ModelError


def list_files(model: str) -> list[str]:
    return [file.rfilename for file in huggingface_hub.model_info(model).siblings or []]


def download(model: str, file: str, *, into: Path, revision: str | None = None) -> Path:
    return Path(huggingface_hub.hf_hub_download(model, file, revision=revision, local_dir=into))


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
