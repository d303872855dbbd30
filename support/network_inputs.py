"""Inputs for the networks, made with numpy alone so that the makers' runtimes can be given the very same ones."""

import numpy as np

# x, y, half width, half height (in face widths) and RGB of the soft ellipses that make a face, back to front.
FEATURES = [
    (0, 0.8, 0.25, 0.4, (190, 140, 115)),
    (0, -0.2, 0.56, 0.6, (60, 40, 30)),
    (0, 0.03, 0.5, 0.65, (225, 175, 145)),
    (0, 0.14, 0.09, 0.06, (200, 145, 120)),
    (0, 0.37, 0.18, 0.09, (180, 95, 95)),
    (0, 0.365, 0.13, 0.035, (50, 20, 25)),
    *(
        (side * x, *rest)
        for side in (-1, 1)
        for x, *rest in [
            (0.21, -0.12, 0.14, 0.08, (200, 150, 125)),
            (0.21, -0.11, 0.1, 0.045, (240, 240, 240)),
            (0.21, -0.11, 0.045, 0.045, (50, 35, 25)),
            (0.22, -0.23, 0.13, 0.025, (60, 40, 30)),
            (0.045, 0.17, 0.025, 0.017, (100, 60, 50)),
        ]
    ),
]


def picture(height, width, faces):
    """(height, width, 3) RGB bytes, with a face for each (x, y, width, tilt)."""
    rows, columns = np.mgrid[:height, :width]
    canvas = np.full((height, width, 3), (110.0, 130.0, 150.0))
    for x, y, size, tilt in faces:
        place = ((columns - x) + 1j * (rows - y)) * np.exp(-1j * tilt) / size
        for u, v, a, b, colour in FEATURES:
            radius = np.hypot((place.real - u) / a, (place.imag - v) / b)
            canvas += np.clip(0.5 + (1 - radius) * min(a, b) * 40, 0, 1)[..., None] * (colour - canvas)
    return canvas.round().astype(np.uint8)


def scene():
    """Three faces, a size for each of the detector's strides."""
    return picture(384, 640, [(60, 80, 32, 0), (170, 250, 80, 0.2), (450, 190, 210, -0.1)])


def crop():
    return picture(192, 192, [(98, 92, 105, 0.2)])


def mels():
    """(2, 80, 40) powers."""
    batch, frame, band = np.mgrid[:2, :80, :40]
    return (np.exp(2 * np.sin(0.2 * frame + 0.5 * (1 + batch) * band) - 0.15 * band) / 10).astype(np.float32)
