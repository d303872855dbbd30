"""Who speaks in a video, where in the picture, and when."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from talkspot.errors import TalkspotError as TalkspotError
    from talkspot.pipeline.analyze import analyze as analyze
    from talkspot.pipeline.batch.run import batch as batch
    from talkspot.pipeline.calibrate import calibrate as calibrate
    from talkspot.pipeline.clips.run import clips as clips
    from talkspot.pipeline.conversation.run import conversation_stats as conversation_stats
    from talkspot.pipeline.live import LiveFeed as LiveFeed
    from talkspot.pipeline.live import stream as stream
    from talkspot.pipeline.save import redo as redo
    from talkspot.pipeline.save import save as save
    from talkspot.pipeline.save import undo as undo
    from talkspot.pipeline.separate import separate as separate
    from talkspot.pipeline.take_turns import take_turns as take_turns
    from talkspot.pipeline.transcribe import transcribe as transcribe
    from talkspot.result import Result as Result
    from talkspot.result import add_speech as add_speech
    from talkspot.result import delete_speech as delete_speech
    from talkspot.result import fix_word as fix_word
    from talkspot.result import load as load
    from talkspot.result import move_edge as move_edge
    from talkspot.result import move_face as move_face
    from talkspot.result import reassign as reassign
    from talkspot.result import rename as rename
    from talkspot.result import split_turn as split_turn
    from talkspot.stats.estimator import WeightedGaussianMixture as WeightedGaussianMixture

__version__ = "0.2.0"

# Each name is imported on first use, so that `import talkspot` costs nothing.
_HOMES = {
    "LiveFeed": "talkspot.pipeline.live",
    "Result": "talkspot.result",
    "TalkspotError": "talkspot.errors",
    "WeightedGaussianMixture": "talkspot.stats.estimator",
    "add_speech": "talkspot.result",
    "analyze": "talkspot.pipeline.analyze",
    "batch": "talkspot.pipeline.batch.run",
    "calibrate": "talkspot.pipeline.calibrate",
    "clips": "talkspot.pipeline.clips.run",
    "conversation_stats": "talkspot.pipeline.conversation.run",
    "delete_speech": "talkspot.result",
    "fix_word": "talkspot.result",
    "load": "talkspot.result",
    "move_edge": "talkspot.result",
    "move_face": "talkspot.result",
    "reassign": "talkspot.result",
    "redo": "talkspot.pipeline.save",
    "rename": "talkspot.result",
    "save": "talkspot.pipeline.save",
    "separate": "talkspot.pipeline.separate",
    "split_turn": "talkspot.result",
    "stream": "talkspot.pipeline.live",
    "take_turns": "talkspot.pipeline.take_turns",
    "transcribe": "talkspot.pipeline.transcribe",
    "undo": "talkspot.pipeline.save",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'talkspot' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
