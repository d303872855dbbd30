"""The one exception that users see, and one that stays inside the package."""


class TalkspotError(Exception):
    """A problem that the user can mend. The message is one line that names the file and the cause."""


class Unavailable(Exception):
    """This recording cannot give a feature or a model, and the run goes on without it. The message is the reason."""
