"""Make the sample takes again: ``python data_samples/make_samples.py``. All of them are synthetic."""

from pathlib import Path

import numpy as np

from radarspeech import RadarScene
from radarspeech.pipeline.synthetic import write_synthetic_take

HERE = Path(__file__).parent

rng = np.random.default_rng(1)
for number in range(1, 11):
    is_test = number > 8
    take = write_synthetic_take(
        HERE / ("test" if is_test else "train"),
        f"take{number:02d}",
        offset=round(rng.uniform(-0.2, 0.4), 2),
        scene=RadarScene(rate=44_100 if is_test else 8000),  # the low rate keeps the folder small
        sound_track=not is_test,
        rng=rng,
    )
    print(*take.files)
