"""From a result and its recording to one sound file for each person."""

import os
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from talkspot.errors import TalkspotError
from talkspot.media.decode import sound
from talkspot.media.recording import Recording
from talkspot.pipeline.options import Options
from talkspot.pipeline.save import views
from talkspot.pipeline.threads import StageThreads
from talkspot.progress import Progress, silent
from talkspot.result import Person, Result, file_name, load, locate_source
from talkspot.result.earlier import Earlier
from talkspot.result.folder import locked
from talkspot.result.outputs import Outputs, check_named
from talkspot.result.storage import BACKGROUND, VOICES, is_result
from talkspot.separation.guide import Talker
from talkspot.separation.stream import separate_tracks

LARGEST_WAV = 2**32 - 2**16  # bytes of samples; sizes in its header have 32 bits


def separate(
    result: Result | Path | str,
    folder: Path | str | None = None,
    *,
    video: Path | str | None = None,
    rank_one: bool = False,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> dict[str, Path]:
    """Write `voices/PERSON.wav` for everyone who speaks, and `background.wav`. Returns each person's file, by name.

    The files hold 32-bit floats, have the source's rate, channels and length, and sum to its sound.

    Args:
        result: A result folder, where the files then go, or a Result, which needs a `folder`.
        folder: Where to write them.
        video: The new place of a source that has moved.
        rank_one: Use the paper's mixing, which models no echo.
        threads: The most threads to use. One fits the model, and a second decodes the sound.
        force: Replace files that were changed, or that talkspot did not write for this recording.
        progress: Called with the stage's name, how much of it is done, and its total.
    """
    threads = Options(threads=threads).thread_count
    if not isinstance(result, Result):
        folder = folder or result
    elif folder is None:
        raise TalkspotError(f"{result.source.path}: name a folder for its voices: separate(result, folder)")
    folder = Path(str(folder))
    check_named(folder)
    with locked(folder) if is_result(folder) else nullcontext():  # a correction meanwhile would outdate the voices
        result, record = result if isinstance(result, Result) else load(result), None
        source = locate_source(result, Path(video) if video else None)
        if (earlier := Earlier(folder)).outline:
            if not force:
                earlier.check_source(source)
            record = earlier.record(views) if earlier.outline.source.fingerprint == source.fingerprint else None
        outputs = Outputs.of(result, source.path, *source.audio_files, force=force, record=record)
        return _separate(result, source, folder, outputs, rank_one, threads, progress)


def _separate(
    result: Result, source: Recording, folder: Path, outputs: Outputs, rank_one: bool, threads: int, progress: Progress
) -> dict[str, Path]:
    speakers = [person for person in result.people if person.talk_time > 0]
    voices = {person.name: folder / VOICES / f"{file_name(person)}.wav" for person in speakers}
    paths = [*voices.values(), folder / BACKGROUND]
    for path in paths:
        outputs.check(path)

    # Containers misstate their length, and the kind of file has to be chosen before its first sample.
    progress("Reading the sound", 0, None)
    length = sum(block.data.shape[1] for block in sound(source, rate=source.sample_rate, warn=warnings.warn))
    chunks = (block.data for block in sound(source, rate=source.sample_rate, warn=lambda told_already: None))
    talkers = [_talker(person, result) for person in speakers]
    # The matrix products are small, and more threads would only spin.
    with threadpool_limits(1), StageThreads(threads) as stages, _writing(paths, outputs, source, length) as files:
        progress("Separating", 0, length)
        for track, samples in separate_tracks(stages.ahead(chunks), source.sample_rate, talkers, rank_one=rank_one):
            files[track].write(samples.T)
            progress("Separating", files[-1].frames, length)
    return voices


def _talker(person: Person, result: Result) -> Talker:
    cuts = np.isin(person.frames, result.cuts)
    mouth = np.where(person.seen[:, None], person.mouth, np.nan) / max(result.source.width, 1)
    return Talker.of(person.speaking, mouth, cuts, person.first_frame)


@contextmanager
def _writing(
    paths: Sequence[Path], outputs: Outputs, source: Recording, length: int
) -> Iterator[list[soundfile.SoundFile]]:
    """Open scratch files, which replace `paths` only once every one of them is whole."""
    folder, size = paths[-1].parent, 4 * source.channels * length
    kind = "RF64" if size > LARGEST_WAV else "WAVEX" if source.channels > 2 else "WAV"
    with ExitStack() as replacements:
        for abandoned in (*folder.glob(".partial-*.wav"), *folder.glob(f"{VOICES}/.partial-*.wav")):
            abandoned.unlink()
        scratches = [replacements.enter_context(outputs.writing(path)) for path in paths]
        if (needed := size * len(paths)) > (free := shutil.disk_usage(folder).free):
            raise TalkspotError(f"{folder}: the voices need {needed / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB are free")
        with ExitStack() as opened:
            descriptors = [opened.enter_context(scratch.open("wb")).fileno() for scratch in scratches]
            try:
                with ExitStack() as sounds:
                    form = source.sample_rate, source.channels, "FLOAT"
                    yield [
                        sounds.enter_context(soundfile.SoundFile(descriptor, "w", *form, format=kind, closefd=False))
                        for descriptor in descriptors
                    ]
            except soundfile.LibsndfileError as error:
                raise TalkspotError(f"{folder}: the voices cannot be written; is the disk full?") from error
            for descriptor in descriptors:
                os.fsync(descriptor)
