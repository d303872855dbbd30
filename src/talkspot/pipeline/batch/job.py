"""One video of a batch. A local process and a Dask worker run the same job."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from talkspot.errors import TalkspotError
from talkspot.files import replacing
from talkspot.models.whisper import DEFAULT, model_name
from talkspot.pipeline.options import Options
from talkspot.pipeline.save import views
from talkspot.pipeline.transcribe import add_words, recognised
from talkspot.progress import silent
from talkspot.result.folder import relink
from talkspot.result.outputs import digest
from talkspot.result.paths import names_only, relative_path, remember_place
from talkspot.result.storage import FRAMES, RECEIPT, REPORT, RTTM, SUMMARY, read_outline, stored
from talkspot.transcript.recogniser import language_code


@dataclass(frozen=True)
class Outcome:
    """A row of summary.csv."""

    video: Path
    status: Literal["done", "skipped", "failed", "waiting"]  # skipped: an earlier run did it
    result: Path | None = None  # the result folder
    duration: float | None = None  # seconds analysed
    people: int | None = None
    turns: int | None = None
    talk_time: float | None = None  # seconds, summed over the people
    warnings: tuple[str, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class Job:
    video: Path
    folder: Path
    options: Options
    force: bool = False

    def failed(self, cause: str) -> Outcome:
        return Outcome(self.video, "failed", error=" ".join(f"{self.video}: {cause}".splitlines()))


def run(job: Job) -> Outcome:
    """Never raises: whatever goes wrong is this video's outcome. Running it twice does no harm."""
    try:
        if not job.folder.parent.is_dir():
            return job.failed(f"this worker cannot see {job.folder.parent}; all need the same storage at the same path")
        if is_done(job, reread=True):
            _follow_video(job)
            if not lacks_words(job):
                return replace(_outcome(job), status="skipped")
        else:
            _analyse(job)
        if lacks_words(job):
            add_words(job.folder, lambda result: recognised(result, job.options.recogniser(silent), silent), job.force)
        return _outcome(job)
    except TalkspotError as error:
        return Outcome(job.video, "failed", error=str(error))
    except Exception as error:
        return job.failed(f"the analysis broke off with {type(error).__name__}: {error}")


def _analyse(job: Job) -> None:
    from talkspot.pipeline.analyze import analyze

    job.options.recording(job.video)  # refuses a bad file before all of it is read
    receipt = {"options": _options(job), "stamps": _stamps(job), "digests": _digests(job)}
    result = analyze(
        job.video,
        job.folder,
        force=job.force,
        **vars(replace(job.options, transcribe=False, model=None, language=None)),
    )
    _write_receipt(job, receipt | {"result": [result.source.fingerprint, result.settings]})


def _follow_video(job: Job) -> None:
    """If the video has moved, tell the result and its report."""
    saved = json.loads(stored(job.folder, SUMMARY).read_bytes())["source"]
    if (saved["path"], saved["relative_path"]) != (job.video.name, relative_path(job.video, job.folder)):
        relink(job.folder, job.video, views)
    remember_place(job.video, saved["fingerprint"])


def is_done(job: Job, *, reread: bool) -> bool:
    """Files with their old size and times are unchanged. With `reread`, others are read to see if only touched."""
    try:
        receipt, (result, _) = names_only(json.loads((job.folder / RECEIPT).read_bytes())), read_outline(job.folder)
        whole = all(stored(job.folder, name).is_file() for name in (FRAMES, RTTM, REPORT))
        ours = receipt["result"] == [result.source.fingerprint, names_only(result.settings)]
        if not whole or not ours or receipt["options"] != _options(job):
            return False
        if receipt["stamps"] != (stamps := _stamps(job)):
            if not reread or receipt["digests"] != _digests(job):
                return False
            _write_receipt(job, receipt | {"stamps": stamps})
    except (OSError, ValueError, KeyError, TypeError, TalkspotError):
        return False
    return True


def lacks_words(job: Job) -> bool:
    """Whether words are wanted, and the result holds neither the user's own nor those of this model and language."""
    options = job.options
    if not options.transcribe or not (made := read_outline(job.folder)[0].transcription):
        return options.transcribe
    same_language = language_code(options.language) in (None, made.language)
    return not made.file and not (made.model == model_name(options.model or DEFAULT) and same_language)


def _options(job: Job) -> dict[str, Any]:
    return job.options.described() | {"audio_track": job.options.audio_track}


def _stamps(job: Job) -> list[list[int]]:
    files = (path.stat() for path in (job.video, *job.options.files))
    return [[file.st_size, file.st_mtime_ns, file.st_ctime_ns] for file in files]


def _digests(job: Job) -> list[str]:
    return [digest(path) for path in (job.video, *job.options.files)]


def _write_receipt(job: Job, receipt: dict[str, Any]) -> None:
    with replacing(job.folder / RECEIPT) as scratch:
        scratch.write_text(json.dumps(receipt))


def _outcome(job: Job) -> Outcome:
    """From the saved result, so that it follows the user's corrections."""
    saved = json.loads(stored(job.folder, SUMMARY).read_bytes())
    people, duration = saved["people"], round(saved["end"] - saved["start"], 2)
    talk = round(sum(person["talk_time"] for person in people), 2)
    return Outcome(
        job.video, "done", job.folder, duration, len(people), len(saved["turns"]), talk, tuple(saved["warnings"])
    )
