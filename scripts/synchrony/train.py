"""Train the synchrony network, and write its two ONNX files into the package. It needs PyTorch.

    python scripts/synchrony/train.py DATA

docs/method/vision.md says what the folder DATA holds.
"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import torch
from export import BLOCKS, to_onnx
from footage import film, read_sentence
from scenes import Surroundings, restyle, retime
from torch import Tensor, nn
from torch.nn import functional

from talkspot.audio.spectra import MEL_BANDS, SLICES_PER_FRAME
from talkspot.models import Networks
from talkspot.models.lipsync import TOWERS, lip_inputs, sound_inputs

MEMBERS, HIDDEN, EMBEDDING = 3, 64, 16
STEPS, BATCH, FRAMES = 4000, 12, 96
WINDOW = 5  # frames of lips that must find their sound among the FRAMES around them
POOL_FRAMES, POOL_STEPS = 24_000, 40  # fresh material is made this much at a time, and this often
MAIN_SHARE = 0.6  # of the material, for the talker with most of the sentences
MAIN_TAKES, OTHER_TAKES = 5, 60  # how often each sentence is filmed and recorded


class Material:
    def __init__(self, data: Path, rng: np.random.Generator) -> None:
        self.rng, self.surroundings, networks = rng, Surroundings(data), Networks()
        sentences = [read_sentence(path, networks) for path in sorted(data.glob("grid/*/*.mp4"))]
        [(main_talker, _)] = Counter(sentence.talker for sentence in sentences).most_common(1)
        main = np.array([sentence.talker == main_talker for sentence in sentences])
        self.chances = np.where(main, MAIN_SHARE / main.sum(), (1 - MAIN_SHARE) / (~main).sum())
        takes = list(zip(sentences, np.where(main, MAIN_TAKES, OTHER_TAKES), strict=True))
        self.lips = [[film(sentence.mouths, rng) for _ in range(count)] for sentence, count in takes]
        self.sounds = [[self.surroundings.record(sentence, rng) for _ in range(count)] for sentence, count in takes]

    def draw(self, frames: int) -> tuple[Tensor, Tensor]:
        """The two towers' inputs, for sentences end to end."""
        rng, lips, sounds = self.rng, [], []
        while frames > 0:
            sentence = rng.choice(len(self.chances), p=self.chances)
            seen, heard = rng.integers(len(self.lips[sentence]), size=2)
            changes, mels = retime(self.lips[sentence][seen], self.sounds[sentence][heard], rng)
            changes, mels = restyle(changes, rng), self.surroundings.disturb(mels, rng)
            # Each sentence follows itself, so that its level is that of running speech.
            lips.append(lip_inputs(np.r_[changes, changes])[len(changes) :])
            sounds.append(sound_inputs(np.r_[mels, mels].reshape(-1, SLICES_PER_FRAME, MEL_BANDS))[len(changes) :])
            frames -= len(changes)
        return torch.tensor(np.concatenate(lips)).bfloat16(), torch.tensor(np.concatenate(sounds)).bfloat16()


class Convolution(nn.Module):
    """(MEMBERS, T, inputs) to (MEMBERS, T, outputs). The members share no weights."""

    def __init__(self, inputs: int, outputs: int, taps: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.weight = nn.Parameter(0.7 * torch.randn(MEMBERS, taps, inputs, outputs) / (taps * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(MEMBERS, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        taps, (_, frames, inputs) = self.weight.shape[1], x.shape
        # A channel drops out for 16 frames at a time, or its neighbours in time would stand in for it.
        kept = functional.dropout(x.new_ones(MEMBERS, frames // 16, 1, inputs), self.dropout)
        padded = functional.pad((x.unflatten(1, (-1, 16)) * kept).flatten(1, 2), (0, 0, taps // 2, taps // 2))
        shifted = torch.cat([padded[:, i : i + frames] for i in range(taps)], 2)
        return torch.baddbmm(self.bias, shifted, self.weight.flatten(1, 2))


class Tower(nn.Module):
    """The trainable twin of `export.to_onnx`."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = Convolution(inputs, HIDDEN, 3, dropout=0.25)
        self.blocks = nn.ModuleList(Convolution(HIDDEN, HIDDEN, 3, dropout=0.1) for _ in range(BLOCKS))
        self.last = Convolution(HIDDEN, EMBEDDING, 1, dropout=0.1)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.first(x).relu()
        for block in self.blocks:
            hidden = hidden + block(hidden).relu()
        return self.last(hidden)


def contrast(lips: Tensor, sound: Tensor) -> Tensor:
    """The cross-entropy of picking, for every second window of lips, its own window of sound."""
    lips = lips.view(-1, FRAMES, EMBEDDING).unfold(1, WINDOW, 2).flatten(2)
    sound = sound.view(-1, FRAMES, EMBEDDING).unfold(1, WINDOW, 1).flatten(2)
    scores = (lips @ sound.mT).float() / (2 * WINDOW**0.5)
    own = 2 * torch.arange(lips.shape[1])
    nearly_right = (torch.arange(sound.shape[1]) - own[:, None]).abs() == 1
    return functional.cross_entropy(scores.masked_fill(nearly_right, -1e4).flatten(0, 1), own.repeat(len(lips)))


def train(material: Material) -> nn.ModuleDict:
    lips, sound = material.draw(1)
    network = nn.ModuleDict({"lips": Tower(lips.shape[1]), "sound": Tower(sound.shape[1])})
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS, pct_start=0.1)
    for step in range(STEPS):
        if step % POOL_STEPS == 0:
            lips, sound = material.draw(POOL_FRAMES)
        rows = (torch.randint(len(lips) - FRAMES, (MEMBERS, BATCH, 1)) + torch.arange(FRAMES)).flatten(1)
        with torch.autocast("cpu", torch.bfloat16):
            loss = contrast(network["lips"](lips[rows]), network["sound"](sound[rows]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {loss.item():.2f}", flush=True)
    return network


if __name__ == "__main__":
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    trained = train(Material(Path(sys.argv[1]), np.random.default_rng(0)))
    for tower, path in TOWERS.items():
        path.write_bytes(to_onnx({name: weight.numpy() for name, weight in trained[tower].state_dict().items()}))
