"""Recognising speech with faster-whisper."""

from collections import Counter
from collections.abc import Iterator
from multiprocessing import parent_process
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import frames_in
from talkspot.errors import TalkspotError
from talkspot.extras import import_extra
from talkspot.models.sources import quieten_hub
from talkspot.models.whisper import DEFAULT, model_folder, model_name
from talkspot.progress import Progress
from talkspot.result import Word
from talkspot.transcript.passages import Passage
from talkspot.transcript.tuning import TUNING

MOST_THREADS = 8  # by default


class Recogniser:
    """Takes the passages of one recording in order. All that can be wrong with its arguments is raised at once."""

    def __init__(
        self,
        model: str | Path | None,
        language: str | None,
        models: str | Path | None,
        threads: int,
        progress: Progress,
    ) -> None:
        quieten_hub()
        library = import_extra("faster_whisper", "transcribe")
        import_extra("safetensors", "transcribe")
        import_extra("ctranslate2", "transcribe").set_random_seed(0)  # Whisper samples where its best guess is poor
        if parent_process():  # a batch's worker is killed at the end, and would leak the semaphore of tqdm's own lock
            import_extra("tqdm", "transcribe").tqdm.set_lock(RLock())
        self._given = language_code(language)
        known = import_extra("faster_whisper.tokenizer", "transcribe")._LANGUAGE_CODES
        if self._given not in (None, *known):
            raise TalkspotError(f"no language has the code {language!r}; there are {', '.join(sorted(known))}")
        self.name, folder = model_name(model or DEFAULT), model_folder(model or DEFAULT, models, progress)
        try:
            self._model = library.WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
        except Exception as error:  # the tokenizer's errors have no narrower class
            cause = str(error).partition("\n")[0]
            raise TalkspotError(f"{folder}: cannot be loaded ({cause}); delete it, or choose another model") from error
        if self._given and not self._knows(self._given):
            raise TalkspotError(f"{self.name}: does not know the language {language!r}; choose another model")
        self._model.encode = _RememberingLast(self._model.encode)
        self._heard: Counter[str] = Counter()  # frames of each language

    @property
    def language(self) -> str | None:
        """The one that was given, or else the one heard most so far."""
        return self._given or max(self._heard, key=self._heard.__getitem__, default=None)

    def words(self, passage: Passage) -> Iterator[Word]:
        segments, _ = self._model.transcribe(
            passage.samples,
            language=self._given or self._detect(passage),
            beam_size=1,  # a beam search made no fewer errors
            word_timestamps=True,
        )
        for segment in segments:
            for number, word in enumerate(word for word in segment.words if word.word.strip()):
                start, end = passage.place(word.start, max(word.start, word.end))
                attached = not word.word[0].isspace()
                yield Word(start, end, word.word.strip(), round(float(word.probability), 3), attached, number == 0)
            # Another pass would start at this segment's end, and invent words if nothing is left to hear.
            if passage.speech[frames_in(segment.end) :].sum() < frames_in(TUNING.least_left):
                break

    def _knows(self, language: str) -> bool:
        has_token = self._model.hf_tokenizer.token_to_id(f"<|{language}|>") is not None
        return has_token and language in self._model.supported_languages

    def _detect(self, passage: Passage) -> str | None:
        shares = [("en", 1.0)]
        if self._model.model.is_multilingual:  # `transcribe` drops the last column too, so both encode the same
            *_, shares = self._model.detect_language(features=self._model.feature_extractor(passage.samples)[:, :-1])
        self._heard.update({language: round(share * passage.speech.sum()) for language, share in shares})
        return shares[0][0] if shares[0][1] > TUNING.sure_language else self.language


def language_code(language: str | None) -> str | None:
    """Whisper's code for a tag such as en-GB."""
    return language.strip().lower().replace("_", "-").partition("-")[0] if language else None


class _RememberingLast:
    """Detecting the language and recognising encode the same window, which is the larger part of either's work."""

    def __init__(self, encode: Any) -> None:
        self._encode, self._features, self._output = encode, np.empty(0), None

    def __call__(self, features: Array) -> Any:
        if not np.array_equal(features, self._features):
            self._features, self._output = features, self._encode(features)
        return self._output
