"""Running the networks on ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from talkspot.arrays import Array
from talkspot.errors import TalkspotError
from talkspot.models import cache
from talkspot.models.catalogue import CATALOGUE
from talkspot.progress import Progress, silent

_CPU = "CPUExecutionProvider"
_TYPES = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(int32)": np.int32, "tensor(bool)": np.bool_}


class Network:
    """An ONNX model, ready to run. Call it with its inputs, in order or by name; it returns the list of its outputs."""

    def __init__(self, model: bytes, threads: int = 1, providers: Sequence[str] = ()) -> None:
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would burn a core
        options.enable_cpu_mem_arena = False  # each network's would hold on to the most that it ever needed
        options.log_severity_level = 3  # errors only
        self._session = runtime.InferenceSession(model, options, list(dict.fromkeys([*providers, _CPU])))
        self.inputs = {given.name: _TYPES[given.type] for given in self._session.get_inputs()}

    def __call__(self, *ordered: ArrayLike, **named: ArrayLike) -> list[Array]:
        given = dict(zip(self.inputs, ordered, strict=False)) | named
        if given.keys() != self.inputs.keys() or len(ordered) + len(named) != len(given):
            raise TypeError(f"the network's inputs are {', '.join(self.inputs)}; give each once")
        feed: dict[str, Array] = {
            name: np.asarray(given[name], dtype, order="C") for name, dtype in self.inputs.items()
        }
        return self._session.run(None, feed)


_ready: dict[tuple[object, ...], Network] = {}  # kept for the process, since loading costs as much as a short video


class Networks:
    """The networks by name, each fetched and loaded when it is first asked for.

    faces:    picture (1, 3, H, W) BGR 0..255, H and W multiples of 32 -> score (A,), box (A, 4), points (A, 5, 2)
    mesh:     crop (1, 3, 192, 192) RGB 0..1 -> mesh (468, 3), lips (80, 2), probability of a face ()
    speech:   input_values (B, 1, samples) at 16 kHz -> (B, frames, 7) log-probabilities of nobody, 3 voices, 3 pairs
    activity: input (steps, 576) at 16 kHz, h and c (1, 1, 128) -> probability of speech (steps,), the next h and c
    voice:    mels (B, frames, 40) mel powers -> (B, 256) of unit length

    Positions are in the input's pixels, and a box is x1 y1 x2 y2.

    Args:
        folder: Where the networks are kept. The default is $TALKSPOT_MODELS, else the user's cache folder.
        threads: How many threads one run of a network may use.
        providers: ONNX Runtime execution providers to try before the CPU.
        progress: Called with a stage, the amount done and the total, while a network is fetched.
    """

    def __init__(
        self,
        folder: Path | None = None,
        *,
        threads: int = 1,
        providers: Sequence[str] = (),
        progress: Progress = silent,
    ) -> None:
        self.folder = Path(folder or cache.default_folder()).expanduser()
        self._threads = threads
        self._providers = providers
        self._progress = progress
        self._loaded: dict[str, Network] = {}
        for provider in providers:
            if provider not in (available := _runtime().get_available_providers()):
                raise TalkspotError(f"{provider}: no such execution provider here; there are {', '.join(available)}")

    def is_cached(self, name: str) -> bool:
        """Whether the folder holds a whole copy of this network."""
        return cache.read(CATALOGUE[name], self.folder) is not None

    def fetch(self, *names: str) -> None:
        """Make sure that the folder holds these networks, or all of them. Using them then opens no connection."""
        for name in names or CATALOGUE:
            cache.obtain(CATALOGUE[name], self.folder, self._progress)

    def __getitem__(self, name: str) -> Network:
        if name not in self._loaded:
            stage = CATALOGUE[name].stage
            if stage and not any(CATALOGUE[loaded].stage == stage for loaded in self._loaded):
                self.fetch(*(entry.name for entry in CATALOGUE.values() if entry.stage == stage))
            model = cache.obtain(CATALOGUE[name], self.folder, self._progress)
            key = name, model[-cache.CHECKSUM_BYTES :], self._threads, *self._providers
            self._loaded[name] = _ready[key] = _ready.get(key) or Network(model, self._threads, self._providers)
        return self._loaded[name]


def _runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the caller's program imported it first
    return onnxruntime
