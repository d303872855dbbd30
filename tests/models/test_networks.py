"""The real networks, against what their makers' runtimes gave for the same inputs (record_reference.py)."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from support import network_inputs
from talkspot.cli import app
from talkspot.errors import TalkspotError
from talkspot.models import CATALOGUE, LIP_POINTS, Network, Networks
from talkspot.models.convert.graph import Graph

REFERENCE = {
    key: np.array(value) for key, value in json.loads(Path(__file__).with_name("reference.json").read_text()).items()
}


@pytest.fixture(scope="module")
def networks():
    networks = Networks()
    networks.fetch()
    return networks


def planes(picture):
    return picture.transpose(2, 0, 1)[None]


def test_faces_match_libfacedetection_at_every_stride(networks):
    score, box, points = networks["faces"](planes(network_inputs.scene()[..., ::-1]))
    rows = np.column_stack([100 * score, box[:, :2], box[:, 2:] - box[:, :2], points.reshape(-1, 10)])
    assert len(REFERENCE["faces"]) == 3
    for truncated in REFERENCE["faces"]:
        nearby = np.abs(box[:, :2] - truncated[1:3]).max(axis=1) < truncated[3] / 4
        assert_allclose(rows[np.argmax(score * nearby)], truncated + 0.5, atol=0.51)


@pytest.mark.parametrize(("height", "width"), [(32, 32), (160, 96), (64, 320)])
def test_faces_take_any_multiple_of_32(networks, height, width):
    score, box, points = networks["faces"](np.zeros((1, 3, height, width), np.uint8))
    anchors = sum(height * width // stride**2 for stride in (8, 16, 32))
    assert (score.shape, box.shape, points.shape) == ((anchors,), (anchors, 4), (anchors, 5, 2))
    assert score.max() < 0.3


def test_mesh_matches_mediapipe(networks):
    mesh, lips, presence = networks["mesh"](planes(network_inputs.crop()) / 255)
    assert_allclose(mesh[::12], REFERENCE["mesh"], atol=0.005)
    assert_allclose(lips, REFERENCE["lips"], atol=0.005)
    assert_allclose(presence, REFERENCE["presence"], atol=1e-4)
    assert_allclose(lips, mesh[list(LIP_POINTS), :2], atol=4)


def test_mesh_sees_no_face_in_a_blank_crop(networks):
    mesh, lips, presence = networks["mesh"](np.zeros((1, 3, 192, 192)))
    assert presence < 0.5
    assert np.isfinite(mesh).all() and np.isfinite(lips).all()


def test_voice_matches_resemblyzer(networks):
    assert_allclose(networks["voice"](network_inputs.mels())[0], REFERENCE["voice"], atol=1e-4)


@pytest.mark.parametrize("frames", [1, 33])
def test_voice_takes_any_number_of_frames(networks, frames):
    (embedding,) = networks["voice"](network_inputs.mels()[:, :frames])
    assert_allclose(np.linalg.norm(embedding, axis=1), [1, 1], atol=1e-5)


def test_speech_hears_nobody_in_silence(networks):
    (log_p,) = networks["speech"](np.zeros((2, 1, 160_000)))
    assert log_p.shape == (2, 589, 7)
    assert_allclose(np.exp(log_p).sum(axis=-1), 1, atol=1e-5)
    assert (log_p.argmax(axis=-1) == 0).all()


def test_inputs_go_in_order_or_by_name():
    graph = Graph()
    subtract = Network(graph.serialize({"x": [1], "y": [1]}, {graph("Sub", "x", "y"): [1]}))
    assert subtract([5], [3]) == subtract([5], y=[3]) == subtract(y=[3], x=[5]) == [2]
    for ordered, named in ([[5]], {}), ([[5]], {"z": [3]}), ([[5], [3]], {"x": [5]}), ([[5], [3], [1]], {}):
        with pytest.raises(TypeError, match="x, y"):
            subtract(*ordered, **named)


def test_the_inputs_have_the_names_that_the_manual_gives(networks):
    names = [list(networks[name].inputs) for name in ("faces", "mesh", "speech", "voice")]
    assert names == [["picture"], ["crop"], ["input_values"], ["mels"]]


def test_a_network_is_loaded_once(networks):
    assert networks["mesh"] is networks["mesh"]


def test_an_unknown_provider_is_refused_with_the_choices():
    with pytest.raises(TalkspotError, match=r"^Abacus: .*CPUExecutionProvider"):
        Networks(providers=["Abacus"])


def test_a_warm_run_connects_to_nothing_and_imports_no_converter(networks):
    script = """if True:
        import os, sys

        def forbid(event, details):
            if event.startswith(("socket.", "subprocess.")):
                raise SystemExit(event)
            if event == "import" and details[0] == "onnxruntime":
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"

        os.environ.pop("ORT_DISABLE_TELEMETRY", None)
        sys.addaudithook(forbid)
        from talkspot.models import CATALOGUE, Networks

        networks = Networks()
        networks.fetch()
        for name in CATALOGUE:
            networks[name]
        print(*{"onnx", "huggingface_hub", "filelock", "tflite", "elftools"} & set(sys.modules))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, ""), done.stderr


def test_the_command_lists_without_fetching(networks, tmp_path):
    listing = CliRunner().invoke(app, ["models", "--models", str(tmp_path)]).output
    assert listing.count("not fetched") == len(CATALOGUE)
    assert not any(tmp_path.iterdir())
    assert CliRunner().invoke(app, ["models"]).output.count("ready") == len(CATALOGUE)
