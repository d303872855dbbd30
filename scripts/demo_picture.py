"""The demo's studio and its three drawn people. A person is measured in face widths from between the eyes."""

from dataclasses import dataclass

import cv2
import numpy as np

from scripts.demo_canvas import Canvas, blob, box, curve, ellipse, stroke, symmetric

WIDTH, HEIGHT = 1280, 720
FACE_WIDTH = 148
NECK = 0.9j  # the head turns about this point
HAIRLINE = -0.46
INK, WHITE = 0x1E1418, 0xFFFFFF


@dataclass(frozen=True)
class Look:
    place: complex
    skin: int
    shade: int
    lips: int
    iris: int
    hair: int
    shirt: int
    jaw: float
    hair_behind: np.ndarray
    hair_in_front: np.ndarray


CURLS = 0.05 * np.abs(np.sin(np.linspace(0, 18 * np.pi, 360)))
CAST = (
    Look(
        place=275 + 292j,
        skin=0xF3C7A8,
        shade=0xBE7D62,
        lips=0xC9626A,
        iris=0x4B6B4A,
        hair=0x8A4326,
        shirt=0x2F8F8B,
        jaw=0.35,
        hair_behind=symmetric(-0.8j, 0.45 - 0.66j, 0.66 - 0.1j, 0.72 + 0.6j, 0.66 + 1.05j, 0.3 + 1.15j, 1.1j),
        hair_in_front=np.r_[
            curve(-0.6 + 0.4j, -0.58 - 0.3j, -0.3 - 0.7j, 0.3 - 0.7j, 0.58 - 0.3j, 0.6 + 0.4j),
            curve(0.46 + 0.4j, 0.46 - 0.1j, 0.33 - 0.37j, 0.16 - 0.53j),
            curve(0.16 - 0.53j, -0.1 - 0.39j, -0.42 - 0.17j, -0.47 + 0.4j),
        ],
    ),
    Look(
        place=640 + 276j,
        skin=0xDCA57E,
        shade=0x9A5F40,
        lips=0xB46A5E,
        iris=0x4A3020,
        hair=0x33272A,
        shirt=0x3D5A98,
        jaw=0.4,
        hair_behind=ellipse(-0.25j, 0.54, 0.48),
        hair_in_front=np.r_[
            curve(-0.5 + 0.08j, -0.56 - 0.35j, -0.4 - 0.68j, 0.05 - 0.83j, 0.45 - 0.72j, 0.56 - 0.35j, 0.5 + 0.08j),
            curve(0.47 + 0.08j, 0.44 - 0.22j, 0.33 - 0.44j, -0.05 - 0.43j, -0.3 - 0.49j),
            curve(-0.3 - 0.49j, -0.42 - 0.3j, -0.47 + 0.08j),
        ],
    ),
    Look(
        place=1005 + 296j,
        skin=0xA8704E,
        shade=0x63391F,
        lips=0x94464A,
        iris=0x35200F,
        hair=0x261B1E,
        shirt=0xE9A93A,
        jaw=0.36,
        hair_behind=-0.2j + (0.72 + CURLS) * np.exp(1j * np.linspace(0, 2 * np.pi, 360)),
        hair_in_front=np.r_[
            curve(-0.52 + 0j, -0.56 - 0.4j, -0.75j, 0.56 - 0.4j, 0.52 + 0j),
            curve(0.49 + 0j, 0.38 - 0.32j, -0.47j, -0.38 - 0.32j, -0.49 + 0j),
        ],
    ),
)


@dataclass(frozen=True)
class Pose:
    sway: complex  # pixels
    tilt: float  # radians
    turn: complex  # how far the features slide over the head, in face widths
    eyes: float  # 0 shut, 1 open
    brows: float  # 0..1
    opening: float  # 0..1
    spread: float  # -1..1


def draw_wall() -> np.ndarray:
    canvas = Canvas(np.zeros((HEIGHT, WIDTH, 3), np.float32))
    paint = canvas.paint
    paint(box(0j, WIDTH + HEIGHT * 1j), 0xE4D9CB)
    paint(ellipse(640 + 230j, 520, 260), 0xFBF4E8, blur=70)
    paint(box(500 + 60j, 280 + 800j, 140), 0xB9CEC6)
    for x in (*range(0, 130, 26), *range(1164, 1280, 26)):
        paint(box(complex(x - 2, 0), 16 + HEIGHT * 1j), 0xCDB495)
    for x in (440, 840):
        paint(ellipse(x + 135j, 55), 0xFFE2A0, 0.7, blur=24)
        paint(box(complex(x - 1, 0), 2 + 80j), 0x55505A)
        paint(ellipse(x + 112j, 13), 0xFFF8DC)
        paint(ellipse(x + 112j, 40, 38), 0x55606E, within=box(x - 50 + 60j, 100 + 52j))
    for root in (52 + 670j, 1228 + 670j):
        for number, angle in enumerate((-0.35, 0.33, -0.1, 0.14, -0.52, 0.5, 0.02)):
            leaf = Canvas(canvas.picture, root, (300 - 18 * number) * np.exp(1j * angle))
            green = (0x4F7F62, 0x5E9470, 0x74A880)[number // 3]
            leaf.paint(stroke(curve(0j, -0.5j), 0.015), green)
            leaf.paint(stroke(curve(-0.3j, 0.1 * angle - 0.65j, 0.3 * angle - 1j), 0.17, tapered=True), green)
    return cv2.GaussianBlur(canvas.picture, None, 1.6)


def draw_table(picture: np.ndarray) -> None:
    paint = Canvas(picture).paint
    paint(box(-10 + 626j, 1300 + 100j), 0xB98A5E)
    paint(box(-10 + 626j, 1300 + 6j), 0xD2A679)
    for x, colour in ((432, 0xF6F1E9), (800, 0xD9675A), (1140, 0x55606E)):
        paint(ellipse(x + 4 + 672j, 34, 7), 0x8F6540, blur=2)
        paint(stroke(curve(x + 20 + 626j, x + 38 + 630j, x + 37 + 650j, x + 20 + 656j), 7), colour)
        paint(box(x - 24 + 612j, 48 + 60j, 9), colour)
        paint(ellipse(x + 618j, 20, 4), 0x4A2E20)


def draw_person(picture: np.ndarray, look: Look, pose: Pose) -> tuple[complex, complex, complex]:
    """Returns the corners of the face, forehead to chin, and the centre of the lips."""
    body = Canvas(picture, look.place + pose.sway / 2, FACE_WIDTH)
    unit = FACE_WIDTH * np.exp(1j * pose.tilt)
    head = Canvas(picture, look.place + pose.sway + NECK * (FACE_WIDTH - unit), unit)
    features = Canvas(picture, head.pixels(pose.turn), unit)
    drop = 0.06j * pose.opening
    face = symmetric(
        -0.6j, 0.38 - 0.46j, 0.5 - 0.05j, 0.47 + 0.3j, look.jaw + 0.56j + drop / 2, 0.17 + 0.73j + drop, 0.77j + drop
    )

    head.paint(look.hair_behind, look.hair)
    draw_body(body, look)
    for side in (-1, 1):
        head.paint(ellipse(0.5 * side + 0.13j, 0.065, 0.12), look.skin)
        head.paint(ellipse(0.51 * side + 0.13j, 0.035, 0.075), look.shade, 0.6, blur=0.012)
    head.paint(face, look.skin)
    head.paint(stroke(face, 0.1), look.shade, 0.5, blur=0.05, within=face)
    for side in (-1, 1):
        features.paint(ellipse(0.27 * side + 0.26j, 0.09, 0.06), look.lips, 0.25, blur=0.04)
        draw_eye(features, look, pose, side)
    draw_nose(Canvas(picture, head.pixels(1.3 * pose.turn), unit), look)
    mouth = draw_mouth(features, look, pose)
    head.paint(look.hair_in_front + 0.02j, look.shade, 0.6, blur=0.02, within=face)
    head.paint(look.hair_in_front, look.hair)
    head.paint(stroke(curve(-0.42 - 0.45j, -0.25 - 0.61j, -0.66j), 0.06, tapered=True), WHITE, 0.13, blur=0.015)

    outline = head.pixels(face[face.imag > HAIRLINE])
    x, y = outline.real, outline.imag
    return complex(x.min(), y.min()), complex(x.max(), y.max()), features.pixels(mouth)


def draw_body(body: Canvas, look: Look) -> None:
    torso = symmetric(0.98j, 0.28 + 0.98j, 0.76 + 1.17j, 0.96 + 1.6j, 1.03 + 2.4j, 0.7 + 2.7j, 2.7j)
    neck = symmetric(0.4j, 0.2 + 0.5j, 0.21 + 0.85j, 0.27 + 1.02j, 0.17 + 1.17j, 1.22j)
    body.paint(torso, look.shirt)
    body.paint(ellipse(0.95 + 2j, 0.4, 0.9), INK, 0.18, blur=0.06, within=torso)
    body.paint(ellipse(1.02j, 0.35, 0.28), INK, 0.2, within=torso)
    for side in (-1, 1):
        body.paint(stroke(curve(0.66 * side + 1.65j, 0.7 * side + 2.7j), 0.03, tapered=True), INK, 0.25)
    body.paint(neck, look.skin)
    body.paint(ellipse(0.68j, 0.32, 0.24), look.shade, 0.75, blur=0.04, within=neck)


def draw_eye(features: Canvas, look: Look, pose: Pose, side: int) -> None:
    centre, paint = 0.21 * side, features.paint
    inner, outer = centre - 0.095 * side + 0.012j, centre + 0.1 * side
    lid = centre + (0.03 - 0.07 * pose.eyes) * 1j
    upper = curve(inner, lid - 0.04 * side, lid + 0.04 * side, outer)
    eye = np.r_[upper, curve(outer, centre + 0.04j, inner)]
    iris = centre + 0.5 * pose.turn.real - 0.003j
    paint(ellipse(centre - 0.025j, 0.13, 0.075), look.shade, 0.45, blur=0.03)
    paint(eye, 0xF7F2EC)
    paint(ellipse(iris, 0.047), look.iris, within=eye)
    paint(ellipse(iris, 0.023), INK, within=eye)
    paint(ellipse(iris - 0.015 - 0.014j, 0.009), WHITE, 0.9, within=eye)
    paint(stroke(upper, 0.017, tapered=True), INK)
    brow = curve(0.09 * side - 0.125j, 0.23 * side - 0.16j, 0.36 * side - 0.115j) - 0.025j * pose.brows
    paint(stroke(brow, 0.036, tapered=True), look.hair)


def draw_nose(nose: Canvas, look: Look) -> None:
    nose.paint(stroke(curve(0.05 + 0.02j, 0.055 + 0.14j, 0.085 + 0.25j), 0.035), look.shade, 0.45, blur=0.018)
    nose.paint(blob(-0.1 + 0.25j, 0.27j, 0.1 + 0.25j, 0.07 + 0.3j, 0.32j, -0.07 + 0.3j), look.shade, 0.7, blur=0.012)
    nose.paint(ellipse(-0.005 + 0.22j, 0.03, 0.035), WHITE, 0.2, blur=0.018)
    for side in (-1, 1):
        nose.paint(ellipse(0.048 * side + 0.285j, 0.022, 0.011), INK, 0.55, blur=0.005)


def draw_mouth(features: Canvas, look: Look, pose: Pose) -> complex:
    """Returns the centre of the lips."""
    paint, across = features.paint, np.linspace(-1, 1, 41)
    gap, half_width = 0.115 * pose.opening, 0.17 + 0.028 * pose.spread
    bulge = (1 - across**2) ** 0.75
    line = half_width * across + 1j * (0.475 - 0.028 * across**2 + 0.2 * gap)
    top, bottom = line - 0.35j * gap * bulge, line + 0.65j * gap * bulge
    bow = 0.04 * bulge - 0.009 * np.exp(-((across / 0.13) ** 2))
    upper, lower = top - 1j * bow, bottom + 0.052j * bulge
    inside = np.r_[top, bottom[::-1]]

    paint(ellipse(lower[20] + 0.025j, 0.08, 0.016), look.shade, 0.5, blur=0.016)
    paint(np.r_[upper, lower[::-1]], look.lips, blur=0.003)
    paint(np.r_[upper, top[::-1]], INK, 0.12)
    paint(ellipse(bottom[20] + 0.024j, 0.05, 0.008), WHITE, 0.2, blur=0.008)
    paint(inside, 0x3A1418)
    paint(ellipse(bottom[20], 0.08, 0.028), 0xA84850, blur=0.006, within=inside)
    paint(ellipse(top[20] - 0.008j, 0.115, 0.012 + min(0.03, 0.4 * gap)), 0xF4EEE6, within=inside)
    paint(stroke(top, 0.008, tapered=True), 0x3A1418, 0.8)
    return (upper[20] + lower[20]) / 2
