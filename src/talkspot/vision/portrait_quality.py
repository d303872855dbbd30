"""Which view of a face goes on the person's card."""

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.vision import boxes
from talkspot.vision.mesh import Mesh
from talkspot.vision.tuning import TUNING


def portrait_quality(picture: Picture, box: Array, score: float, pose: Array, mesh: Mesh | None) -> float:
    """Larger for a face that is big, uncovered, frontal and sharp, with open eyes and a shut mouth."""
    size, frontal = boxes.extent(box), np.cos(np.radians(pose[:2])).prod()
    expression = mesh.eyes_open * max(0.1, 1 - mesh.mouth_open / 2) if mesh else TUNING.meshless_expression
    # The mesh takes a blurred face for one at rest, with open eyes.
    face = picture.gray(boxes.square(boxes.centre(box), 0.6 * size), (48, 48))
    sharpness = abs(cv2.Laplacian(face, cv2.CV_32F)).mean() / (face.mean() + 10)
    return float(
        min(size, 120) * score**TUNING.portrait_score_power * frontal**2 * expression * np.sqrt(sharpness + 1e-3)
    )
