"""A result in the formats of other tools."""

from talkspot.export.formats import export
from talkspot.export.notebook import plot_timeline, to_annotation, to_pandas
from talkspot.transcript.read import read_transcript
from talkspot.transcript.speakers import with_speakers

__all__ = ["export", "plot_timeline", "read_transcript", "to_annotation", "to_pandas", "with_speakers"]
