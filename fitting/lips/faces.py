"""Upright portraits with known lips: the GRID faces with their labels, and drawn faces.

GRID is by Cooke, Barker, Cunningham and Shao (2006), CC BY 4.0. Its lip sizes here are model-labelled.
"""

import csv
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from radarspeech.io.video import read_frames
from radarspeech.lips.drawing import draw_face
from radarspeech.lips.geometry import Closeup, Pose, Window
from radarspeech.lips.search import cascade_poses
from radarspeech.lips.template import Template
from radarspeech.signals.fields import Array

PORTRAIT = Window(176, 192, density=32, center=-0.75j)
NEVER_FITTED = "s1"  # the speaker on whom speech recovery is tested

_GENEROSITY = 0.02  # of the width: the face mesh that made the labels draws lips a little too tall


class Portrait(NamedTuple):
    """A picture under the `PORTRAIT` window, and its lips in mouth widths."""

    picture: Array
    width: float
    height: float
    center: complex


def read_labels(folder: Path) -> dict[Path, Array]:
    """Return width, height, x and y in pixels for each frame of each clip."""
    labels: dict[Path, list[list[float]]] = {}
    with (folder / "lips.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            sizes = [float(row[name]) for name in ("width_px", "height_px", "center_x_px", "center_y_px")]
            labels.setdefault(folder / f"{row['video']}.mp4", []).append(sizes)
    return {clip: np.array(rows) for clip, rows in labels.items()}


def person(clip: Path) -> str:
    return clip.stem.split("_")[0]


def portraits(clip: Path, labels: Array) -> list[Portrait]:
    """Return each frame of a clip, steadied on the head, with the usual place of the mouth at 0."""
    pictures = [frame.picture for frame in read_frames(clip)]
    widths, heights = labels[:, 0], labels[:, 1] - _GENEROSITY * labels[:, 0]
    centers = labels[:, 2] + 1j * labels[:, 3]
    # The head has no labels: its size comes from the face box and the mouth, its roll from symmetry.
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures[::8]]
    box_unit = np.median([abs(pose.axis) for grey in greys for pose in cascade_poses(grey, smallest=0.25)])
    pose = Pose(centers[0], box_unit**0.6 * np.median(widths) ** 0.4)
    pose = _most_symmetric(Closeup(pictures[0], pose), pose)
    template, poses = Template(Closeup(pictures[0], pose), pose), []
    for picture in pictures:
        pose, _ = template.follow(Closeup(picture, pose), pose)
        poses.append(pose)
    places = np.array(
        [(center - pose.origin) / pose.axis for center, pose in zip(centers, poses, strict=True)]
    )
    usual = complex(np.median(places.real), np.percentile(places.imag, 30))
    return [
        Portrait(PORTRAIT.cut(picture, pose.moved(Pose(usual, 1))), *size / abs(pose.axis), place - usual)
        for picture, pose, size, place in zip(pictures, poses, np.c_[widths, heights], places, strict=True)
    ]


def drawn_portraits(count: int, *, rng: np.random.Generator) -> list[Portrait]:
    """Return drawn faces of many skin tones and mouth shapes."""
    unit, drawn = 40, []
    for index in range(count):
        if index % 10 == 0:
            skin = np.array([250, 215, 195]) * rng.uniform(0.3, 1) ** np.array([1, 1.2, 1.35])
        width, height = rng.uniform(0.7, 1.3), rng.uniform(0.22, 0.8)
        picture = draw_face(
            width=unit * width, height=unit * height, teeth=rng.random(), skin=tuple(skin), center=(160, 168)
        )
        drawn.append(Portrait(PORTRAIT.cut(picture, Pose(160 + 168j, unit)), width, height, 0))
    return drawn


def _most_symmetric(closeup: Closeup, pose: Pose) -> Pose:
    """Turn a pose about the mouth until the face under it is most like its mirror image."""
    window = Window(48, 56, density=22, center=-0.8j)

    def symmetry(candidate: Pose) -> float:
        grey = closeup.cut_grey(window, candidate)
        detail = cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 4)
        return float((detail * detail[:, ::-1]).sum() / (detail**2).sum())

    turns, shifts = np.exp(1j * np.linspace(-0.2, 0.2, 41)), np.linspace(-0.12, 0.12, 13)
    return max((pose.moved(Pose(shift, turn)) for turn in turns for shift in shifts), key=symmetry)
