"""Libraries that are installed only with one of the package's extras."""

from importlib import import_module
from types import ModuleType

from talkspot.errors import TalkspotError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise TalkspotError(f"this needs {module}; in your clone of talkspot, run: pip install '.[{extra}]'") from error
