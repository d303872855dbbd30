"""From a result and its recording to the words that are said."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from threadpoolctl import threadpool_limits

from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.media.decode import sound
from talkspot.pipeline.options import Options
from talkspot.pipeline.save import correct
from talkspot.progress import Progress, silent
from talkspot.result import Result, Transcription, Word, load, locate_source
from talkspot.result.earlier import is_same_sound
from talkspot.result.folder import check_destination
from talkspot.transcript.convert import to_words
from talkspot.transcript.layers import layered_sound, turn_layers
from talkspot.transcript.passages import passages
from talkspot.transcript.read import read_transcript
from talkspot.transcript.recogniser import Recogniser
from talkspot.transcript.utterances import sentences

SPATIAL_CUES = ("signature", "binaural")


def transcribe(
    result: Result | Path | str,
    *,
    model: str | Path | None = None,
    language: str | None = None,
    transcript: Path | str | None = None,
    video: Path | str | None = None,
    models: Path | str | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Result:
    """Recognise what is said in a result's turns, and return the result with those words.

    Args:
        result: A result folder, where the words are then saved, or a Result, which is left as it is.
        model: A size of Whisper, a name on the Hugging Face hub, or a folder. The default is "small".
        language: A code such as "en". By default it is detected.
        transcript: A Whisper or WhisperX JSON, SRT or WebVTT file, whose words are taken in place of recognising any.
        video: The new place of a source that has moved.
        models: The networks' folder, where the model is kept.
        threads: The most threads to use.
        force: Keep no copy of the folder's files that were changed.
        progress: Called with the stage's name, how much of it is done, and its total.
    """
    options = Options(transcribe=True, model=model, language=language, models=models, threads=threads)
    if transcript and model:
        raise TalkspotError(f"{transcript}: its words are taken as they are, so no model is needed")

    def with_words(before: Result) -> Result:
        if transcript:
            return _read(before, Path(transcript), language)
        before = replace(before, source=locate_source(before, Path(video) if video else None))
        return recognised(before, options.recogniser(progress), progress)

    return with_words(result) if isinstance(result, Result) else add_words(Path(result), with_words, force)


def recognised(result: Result, recogniser: Recogniser, progress: Progress, separated: bool = True) -> Result:
    """With `separated`, simultaneous voices are recognised apart, if the channels were found to tell people apart."""
    separable = any(use.used for cue, use in result.cues.items() if cue in SPATIAL_CUES)
    layers = turn_layers(result.turns) if separated and separable else dict.fromkeys(result.turns, 0)
    count = max(layers.values(), default=-1) + 1
    start, end = result.frames.start / FRAME_RATE, result.frames.stop / FRAME_RATE
    heard, done, total = list[list[Word]](), 0.0, sum(result.talk_time.values())
    progress("Transcribing", done, total)
    with threadpool_limits(1, "blas"):  # NumPy's pool would spin beside the recogniser's
        for layer in range(count):
            turns, words = [turn for turn in result.turns if layers[turn] == layer], list[Word]()
            blocks = sound(result.source, start=start, end=end, warn=lambda told_already: None)
            for passage in passages(
                turns, result.frames, layered_sound(result, blocks, layer) if count > 1 else blocks
            ):
                words += (replace(word, layer=layer if count > 1 else None) for word in recogniser.words(passage))
                progress("Transcribing", done := done + passage.speech.sum() / FRAME_RATE, total)
            heard += sentences(words)
    in_order = chain.from_iterable(sorted(heard, key=lambda sentence: sentence[0].start))
    return replace(result, words=tuple(in_order), transcription=Transcription(recogniser.language, recogniser.name))


def add_words(folder: Path, with_words: Callable[[Result], Result], force: bool) -> Result:
    """The folder is not locked while the words are found, so corrections made meanwhile are kept."""
    before = load(folder)
    check_destination(folder, before.source, force=force)
    new = with_words(before)

    def change(now: Result) -> Result:
        if now.source != before.source and not is_same_sound(now, before):
            raise TalkspotError(f"{folder}: has been given the result of another recording meanwhile; run this again")
        return replace(now, words=new.words, transcription=new.transcription)

    return correct(folder, change, force=force)[1]


def _read(result: Result, path: Path, language: str | None) -> Result:
    transcript = read_transcript(path)
    if not (words := to_words(transcript, [person.name for person in result.people])):
        raise TalkspotError(f"{path}: has no words in it")
    if late := [word for word in words if word.start > (result.source.duration or result.frames.stop / FRAME_RATE)]:
        fault = f"{path}: {len(late)} of its {len(words)} words come after the end of {result.source.path.name}"
        if len(late) == len(words):
            raise TalkspotError(f"{fault}; its times must count from the start of that file")
        warnings.warn(fault, stacklevel=1)
    language = language or (found if isinstance(found := transcript.get("language"), str) else None)
    return replace(result, words=words, transcription=Transcription(language, file=path.name))
