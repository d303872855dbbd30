"""Finding a Whisper model by size, hub name or folder, as a folder that faster-whisper can load."""

import hashlib
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from talkspot.errors import TalkspotError
from talkspot.files import write_errors
from talkspot.models import cache
from talkspot.models.sources import DownloadError, download_files
from talkspot.progress import Progress

DEFAULT = "small"
_SIZES = ("tiny", "base", "small", "medium")
SIZES = {
    size: f"openai/whisper-{size}"
    for size in (*_SIZES, *(f"{size}.en" for size in _SIZES), "large-v2", "large-v3", "large-v3-turbo")
} | {"large": "openai/whisper-large-v3", "turbo": "openai/whisper-large-v3-turbo"}
CONVERTED, ORIGINAL = "model.bin", "model.safetensors"  # the weights in CTranslate2's layout, and in Transformers'
FILES = [CONVERTED, ORIGINAL, "*config.json", "tokenizer.json", "vocabulary.*"]


def model_name(model: str | Path) -> str:
    """What a result calls the model: never a path."""
    return Path(model).resolve().name if is_folder(model) else str(model)


def model_folder(model: str | Path, models: str | Path | None, progress: Progress) -> Path:
    """The model is fetched and converted if the networks' folder, `models`, lacks it."""
    local = Path(model).expanduser() if is_folder(model) else None
    if local:
        if _weights(local, model) == CONVERTED:
            return local
        stamp = local.resolve(), (status := (local / ORIGINAL).stat()).st_size, status.st_mtime_ns
        source = f"folder/{hashlib.sha256(ascii(stamp).encode()).hexdigest()[:16]}"
    elif not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source := SIZES.get(str(model), str(model))):
        raise TalkspotError(f"{model}: no such model; give a folder, a hub name like owner/name, or {', '.join(SIZES)}")
    folder = Path(models or cache.default_folder()).expanduser() / "whisper" / source.replace("/", "--")
    if folder.is_dir():
        return folder

    from filelock import FileLock

    with write_errors(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        progress("Waiting for the recogniser", 0, None)
        with FileLock(folder.parent / ".talkspot.lock"):
            if not folder.is_dir():  # the lock's last holder may have fetched it
                cache.remove_leftovers(folder.parent)
                with TemporaryDirectory(prefix=cache.SCRATCH_PREFIX, dir=folder.parent) as scratch:
                    found = local or _download(source, Path(scratch, "download"), progress)
                    _converted(found, model, Path(scratch, "converted"), progress).rename(folder)
    return folder


def is_folder(model: str | Path) -> bool:
    return model not in SIZES and bool(model) and Path(model).expanduser().is_dir()


def _weights(folder: Path, model: str | Path) -> str:
    """Without a tokenizer.json, faster-whisper would go to the hub for one."""
    for name in (CONVERTED, ORIGINAL):
        if (folder / name).is_file() and (folder / "tokenizer.json").is_file():
            return name
    raise TalkspotError(f"{model}: is no Whisper model; one has tokenizer.json, and {ORIGINAL} or {CONVERTED}")


def _download(repository: str, into: Path, progress: Progress) -> Path:
    progress(f"Downloading {repository}", 0, None)
    try:
        download_files(repository, FILES, into)
    except DownloadError as error:
        raise TalkspotError(
            f"{repository}: cannot be downloaded: {str(error).rstrip('.')}. "
            "Check the name and the connection, or give --model a folder that holds the model."
        ) from error
    return into


def _converted(folder: Path, model: str | Path, into: Path, progress: Progress) -> Path:
    if _weights(folder, model) == CONVERTED:
        return folder
    from safetensors import SafetensorError

    from talkspot.models.convert.whisper import convert

    progress(f"Converting {model_name(model)}", 0, None)
    into.mkdir()
    try:
        convert(folder, into)
    except (FileNotFoundError, KeyError, TypeError, ValueError, SafetensorError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise TalkspotError(f"{model}: is no whole Whisper model ({cause}); choose another with --model") from error
    return into
