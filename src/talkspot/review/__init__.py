"""The report with editing, served on this machine."""

from talkspot.review.server import serving

__all__ = ["serving"]
