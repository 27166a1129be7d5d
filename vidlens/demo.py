"""Short synthetic clips, drawn here, so that the pipeline can be tried with no data to download."""

import math
import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from vidlens.store.files import write_file
from vidlens.video.write import encode_video

SIDE = 224
FRAMES = 24
FPS = 12
CLIPS_PER_CLASS = 6

Pen = ImageDraw.ImageDraw
Colour = tuple[int, int, int]
# A scene draws one frame at a time in [0, 1). Its generator starts afresh for each frame of a clip.
Scene = Callable[[Pen, random.Random, float], None]


def _near(colour: Colour, generator: random.Random) -> Colour:
    red, green, blue = (min(255, max(0, value + generator.randint(-20, 20))) for value in colour)
    return red, green, blue


def _backdrop(pen: Pen, generator: random.Random, sky: Colour, ground: Colour) -> int:
    horizon = generator.randint(150, 185)
    pen.rectangle((0, 0, SIDE, horizon), _near(sky, generator))
    pen.rectangle((0, horizon, SIDE, SIDE), _near(ground, generator))
    return horizon


def _ray(x: float, y: float, length: float, turns: float) -> tuple[float, float]:
    return x + length * math.sin(math.tau * turns), y - length * math.cos(math.tau * turns)


def _ball(pen: Pen, generator: random.Random, time: float) -> None:
    floor = _backdrop(pen, generator, (225, 220, 205), (170, 120, 70))
    radius, x = generator.randint(20, 32), generator.randint(50, 110) + 60 * time
    y = floor - radius + 12 - 90 * abs(math.sin(math.tau * time + generator.random()))
    pen.ellipse((x - radius, floor + 8, x + radius, floor + 18), (110, 80, 50))
    pen.circle((x, y), radius, _near((225, 70, 40), generator), "black", 2)
    pen.circle((x - radius / 3, y - radius / 3), radius / 5, "white")


def _clock(pen: Pen, generator: random.Random, time: float) -> None:
    pen.rectangle((0, 0, SIDE, SIDE), _near((170, 190, 200), generator))
    x, y, radius = generator.randint(95, 130), generator.randint(95, 130), generator.randint(60, 88)
    pen.circle((x, y), radius, "white", "black", 5)
    for hour in range(12):
        pen.line([_ray(x, y, 0.78 * radius, hour / 12), _ray(x, y, 0.9 * radius, hour / 12)], "black", 3)
    for length, speed, width, colour in (
        (0.45, 0, 6, "black"),
        (0.7, 0.02, 4, "black"),
        (0.8, 0.5, 2, "red"),
    ):
        pen.line([(x, y), _ray(x, y, length * radius, generator.random() + speed * time)], colour, width)


def _snow(pen: Pen, generator: random.Random, time: float) -> None:
    ground = _backdrop(pen, generator, (50, 70, 120), (240, 240, 245))
    for _ in range(3):
        x, height = generator.randint(20, 200), generator.randint(50, 90)
        pen.polygon([(x, ground - height), (x - 22, ground + 5), (x + 22, ground + 5)], (25, 85, 55))
    for _ in range(110):
        pen.circle(
            (generator.uniform(0, SIDE), (generator.uniform(0, SIDE) + 80 * time) % SIDE),
            generator.uniform(1, 3),
            "white",
        )


def _fireworks(pen: Pen, generator: random.Random, time: float) -> None:
    _backdrop(pen, generator, (10, 10, 30), (5, 5, 5))
    for _ in range(3):
        x = generator.randint(40, 185)
        y = generator.randint(35, 110)
        size = 18 + 45 * ((time + generator.random()) % 1)
        colour = generator.choice(["gold", "hotpink", "cyan", "orangered", "lime"])
        for spark in range(22):
            pen.line([_ray(x, y, 0.35 * size, spark / 22), _ray(x, y, size, spark / 22)], colour)
            pen.circle(_ray(x, y, 1.1 * size, spark / 22), 1.5, "white")


def _car(pen: Pen, generator: random.Random, time: float) -> None:
    road = _backdrop(pen, generator, (150, 200, 240), (80, 80, 85))
    for dash in range(0, SIDE, 45):
        pen.line([(dash, road + 30), (dash + 24, road + 30)], "white", 3)
    x = generator.randint(0, 40) + 90 * time
    y = road + 14
    paint = generator.choice(["red", "navy", "gold", "green"])
    pen.rounded_rectangle((x, y - 34, x + 110, y - 8), 8, paint)
    pen.polygon(
        [(x + 18, y - 34), (x + 32, y - 56), (x + 74, y - 56), (x + 92, y - 34)], "lightblue", paint, 4
    )
    for wheel in (26, 84):
        pen.circle((x + wheel, y - 6), 12, "silver", "black", 7)


def _sunrise(pen: Pen, generator: random.Random, time: float) -> None:
    x, radius, sea = generator.randint(70, 150), generator.randint(24, 38), generator.randint(130, 160)
    red, green, blue = _near((235, 110, 90), generator)
    for row in range(sea):
        pen.line([(0, row), (SIDE, row)], (red, green + 90 * row // sea, blue))
    pen.circle((x, sea + 5 - 50 * time), radius, (255, 235, 120))
    pen.rectangle((0, sea, SIDE, SIDE), _near((40, 70, 130), generator))
    for row in range(sea + 5, SIDE, 9):
        reach = generator.randint(8, radius)
        pen.line([(x - reach, row), (x + reach, row)], (255, 205, 110), 2)


SCENES: dict[str, Scene] = {
    "BouncingBall": _ball,
    "CarDriving": _car,
    "Fireworks": _fireworks,
    "SnowFalling": _snow,
    "Sunrise": _sunrise,
    "TickingClock": _clock,
}


def draw_demo(folder: Path) -> None:
    """One folder of clips per class. Files that are already there are left alone."""
    for name, scene in SCENES.items():
        for clip in range(CLIPS_PER_CLASS):
            path = folder / name / f"{clip + 1:02}.mp4"
            if path.exists():
                continue
            frames = [Image.new("RGB", (SIDE, SIDE)) for _ in range(FRAMES)]
            for frame_index, frame in enumerate(frames):
                scene(ImageDraw.Draw(frame), random.Random(f"{name} {clip}"), frame_index / FRAMES)
            write_file(path, encode_video(np.stack([np.asarray(frame) for frame in frames]), FPS, False))
