"""Words: recognising them, reading them, and giving them to speakers."""

from talkspot.transcript.cues import captions
from talkspot.transcript.utterances import Utterance, attributed

__all__ = ["Utterance", "attributed", "captions"]
