"""The one list of the cues."""

from talkspot.inference.cues.binaural import BinauralCue
from talkspot.inference.cues.count import CountCue
from talkspot.inference.cues.cue import Cue
from talkspot.inference.cues.faces import FaceCue
from talkspot.inference.cues.lips import LipCue
from talkspot.inference.cues.mfcc import MfccCue
from talkspot.inference.cues.motion import MotionCue
from talkspot.inference.cues.prominence import ProminenceCue
from talkspot.inference.cues.segments import SegmentCue
from talkspot.inference.cues.signature import SignatureCue
from talkspot.inference.cues.spectrogram import SpectrogramCue
from talkspot.inference.cues.synchrony import SynchronyCue
from talkspot.inference.cues.voice import VoiceCue

CUES: tuple[type[Cue], ...] = (
    FaceCue,
    MotionCue,
    CountCue,
    ProminenceCue,
    LipCue,
    SynchronyCue,
    SegmentCue,
    VoiceCue,
    MfccCue,
    SignatureCue,
    BinauralCue,
    SpectrogramCue,
)
CUE_NAMES = ("appearance", *(cue.name for cue in CUES))  # appearance speaks only in the gallery
