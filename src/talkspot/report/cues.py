"""What the page says of each cue."""

from typing import NamedTuple


class CueText(NamedTuple):
    label: str
    meaning: str
    when_for: str = ""  # to follow "A voice is heard, and"
    when_against: str = ""  # to follow "Ann is silent:"


_TEXTS = {
    "faces": CueText("Faces", "Who is in the picture, and where."),
    "appearance": CueText("Appearance", "Which faces are the same person."),
    "motion": CueText("Head movement", "Who moves, which helps to follow a face."),
    "count": CueText("Voices heard", "Whether the sound has room for one more voice.", "", "no further voice is heard"),
    "prominence": CueText(
        "Size in the picture",
        "The camera tends to show the speaker large.",
        "the camera is on this face",
        "the face is small in the picture",
    ),
    "segments": CueText(
        "Whole segment",
        "An unbroken stretch of speech has one speaker.",
        "the speech around it is this person's",
        "the speech around it is someone else's",
    ),
    "lips": CueText("Lip movement", "Whether the lips move or rest.", "the lips move", "the lips are at rest"),
    "synchrony": CueText(
        "Lips match sound",
        "Whether the lips move in time with the sound.",
        "the lips move in time with it",
        "the lips do not match the sound",
    ),
    "voice": CueText(
        "Whose voice",
        "How like this person's other speech it sounds.",
        "it sounds like this person",
        "the voice sounds like someone else",
    ),
    "mfcc": CueText(
        "Timbre", "How like this person's the tone is.", "it has this person's timbre", "the timbre is someone else's"
    ),
    "signature": CueText(
        "Microphone pattern",
        "Each seat reaches the microphones in its own way.",
        "it reaches the microphones as this person's does",
        "the sound reaches the microphones from elsewhere",
    ),
    "binaural": CueText(
        "Sound direction",
        "Where in the picture the sound comes from.",
        "it comes from this person's direction",
        "no sound comes from this person's direction",
    ),
    "spectrogram": CueText(
        "Spectrum", "How well this person's spectra explain the sound.", "it has this person's spectrum"
    ),
    "correction": CueText("Your correction", "What you changed."),
}


def cue_text(cue: str) -> CueText:
    """A cue that is not listed is shown under its own key."""
    return _TEXTS.get(cue, CueText(cue.replace("_", " ").capitalize(), ""))
