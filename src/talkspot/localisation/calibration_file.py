"""A rig's calibration on disk: a NumPy .npz archive of plain numbers, with no pickle."""

import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import SUB_BANDS
from talkspot.errors import TalkspotError
from talkspot.localisation.calibration import ENTRIES, Calibration
from talkspot.localisation.extrapolation import DelayExtrapolation
from talkspot.stats.gllim import Gllim

FORMAT = 1
_MARK = "talkspot_calibration"  # the array that holds the format's number
_SCALARS = ("width", "height", "error", "point_error", "typical_variance")
_BANDS, _EXTRAPOLATION = "band_variances", "outskirts"
_MODEL = tuple(field.name for field in fields(Gllim))
_MOST_BYTES = 8_000_000  # unpacked; the largest real one has a tenth of this


def save_calibration(calibration: Calibration, path: Path) -> None:
    arrays = {name: getattr(calibration, name) for name in (*_SCALARS, _BANDS, _EXTRAPOLATION)}
    arrays |= {name: getattr(calibration.model, name).astype(np.float32) for name in _MODEL}
    arrays[_MARK] = FORMAT
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_calibration(path: str | Path, picture: tuple[int, int] | None = None) -> Calibration:
    """The calibration, for a `picture` of this width and height if given, which must have the shape of its own."""
    path = Path(path)
    arrays = _read(path)
    if (version := arrays[_MARK]).shape == () and version > FORMAT:
        raise TalkspotError(f"{path}: was made by a newer talkspot (format {version:g}); upgrade, or calibrate again")
    if not _is_valid(arrays):
        raise TalkspotError(f"{path}: is a damaged calibration; calibrate again")
    scalars = {name: float(arrays[name]) for name in _SCALARS}
    calibration = Calibration(
        model=Gllim(*(arrays[name] for name in _MODEL)),
        band_variances=arrays[_BANDS],
        outskirts=DelayExtrapolation(*arrays[_EXTRAPOLATION]),
        **scalars,
    )
    if picture is None:
        return calibration
    width, height = picture
    if abs(calibration.resized(width).height / height - 1) > 0.02:
        raise TalkspotError(
            f"{path}: is for a picture of {calibration.width:.0f}x{calibration.height:.0f}, and one of "
            f"{width}x{height} has another shape; calibrate with the camera set as it is for the video"
        )
    return calibration.resized(width)


def is_calibration(path: Path) -> bool:
    try:
        _read(path)
    except TalkspotError:
        return False
    return True


def _read(path: Path) -> dict[str, Array]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise TalkspotError(f"{path}: cannot be read: {error.strerror or error}") from error
    foreign = TalkspotError(f"{path}: is not a file made by `talkspot calibrate`, or is damaged")
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name)).astype(float)
                for name in archive.namelist()
            }
    except Exception as error:  # zipfile, zlib and NumPy have a dozen kinds between them for bad bytes
        raise foreign from error
    if _MARK not in arrays:
        raise foreign
    return arrays


def _is_valid(arrays: dict[str, Array]) -> bool:
    if set(arrays) != {_MARK, *_SCALARS, _BANDS, _EXTRAPOLATION, *_MODEL} or arrays["centres"].ndim != 2:
        return False
    components, d = arrays["centres"].shape
    shapes = dict.fromkeys((_MARK, *_SCALARS), ()) | {
        _BANDS: (len(SUB_BANDS),),
        _EXTRAPOLATION: (len(DelayExtrapolation()),),
        "proportions": (components,),
        "spreads": (components, d, d),
        "maps": (components, ENTRIES.size, d + 1),
        "noise": (ENTRIES.size,),
    }
    return bool(
        components > 0
        and d in (1, 2)
        and all(arrays[name].shape == shape for name, shape in shapes.items())
        and all(np.isfinite(array).all() for array in arrays.values())
        and all((arrays[name] > 0).all() for name in (_MARK, *_SCALARS, _BANDS, "proportions", "noise"))
        and (np.linalg.eigvalsh(arrays["spreads"]) > 0).all()
    )
