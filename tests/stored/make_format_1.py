"""How ``format-1.zip`` was made, with release 0.1.0 (commit 95bedd6). It is never made again.

The models are small, and their networks' weights are rounded so that they compress. Every prediction is that
of the release, from the model's file.
"""

import shutil
import tempfile
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

import radarspeech as rs
from radarspeech import deep
from radarspeech.pipeline.synthetic import babble, write_synthetic_take

assert rs.__version__ == "0.1.0"
experts, synchrony, network, fitting = (
    import_module(f"radarspeech.{name}")
    for name in ("tract.experts", "tract.synchrony", "deep.speaker.network", "deep.speaker.fitting")
)
experts.FRAMES_PER_EXPERT, experts.CENTERS, experts.SOUND_CLASSES, synchrony.CENTERS = 330, 60, 12, 150
fitting.Shape = partial(network.Shape, hidden=24)
folder, rng, arrays = Path(tempfile.mkdtemp()), np.random.default_rng(0), {}
takes = rs.find_takes("data_samples/train")


def rounded(weights):
    for name, array in weights.items():
        step = 2 ** np.floor(np.log2(array.std() / 4 + 1e-9))
        weights[name] = (np.round(array / step) * step).astype(array.dtype)


# Two utterances of different loudness, with the face lost for a moment.
truth = babble(utterances=2, syllables=4, rng=rng)
take = write_synthetic_take(Path(tempfile.mkdtemp()), "a", truth=truth, offset=0.2, rng=rng)
radar, lips = rs.track_pitch(take.radar), rs.track_lips(take.video)
radar = replace(radar, level=radar.level * np.where(radar.times > radar.times[-1] / 2, 0.6, 1))
lips = replace(
    lips, width=np.where(np.abs(lips.times - 1.3) < 0.1, np.nan, lips.width), crops=lips.crops & 0xFC
)
arrays |= {f"radar.{name}": value for name, value in vars(radar).items()}
arrays |= {f"lips.{name}": value for name, value in vars(lips).items()}

for method in ("default", "paper", "deep"):
    model = rs.train(takes, method=method, jobs=1, epochs=40 if method == "deep" else None)
    if method == "deep":
        rounded(model.tract.weights)
    rs.save_model(folder / method, model)
    model = rs.load_model(folder / method)
    recovery = rs.recover(radar, lips, model, offset=0.2)
    arrays[f"{method}.speech"] = recovery.speech.samples.astype(np.float16)
    arrays[f"{method}.offset"] = rs.recover(radar, lips, model).offset
    arrays |= {f"{method}.{name}": value.astype("f4") for name, value in vars(recovery.formants).items()}
    if method == "default":
        assert len(model.tract.stages[0].regressor.experts) > experts.EXPERTS_PER_FRAME
        outlined = rs.recover(radar, replace(lips, crops=None), model, offset=0.2)
        arrays["outline.speech"] = outlined.speech.samples.astype(np.float16)

# Each third of a second of the training takes is labelled by how far the mouth is open.
segments, trials = [], []
for one in takes:
    track = rs.track_lips(one.video)
    for start in np.arange(0.4, track.duration - 0.7, 0.33):
        is_open = np.interp(start + 0.15, track.times, track.height) > np.median(track.height)
        segments.append(deep.Segment(one.name, start, start + 0.3, "open" if is_open else "shut"))
    streams = {"throat": rs.demodulate(rs.read_capture(one.radar)), "lips": deep.lip_motion(track)}
    trials.append(deep.Trial(streams, rs.read_audio(one.microphone)))
commands = deep.train_commands(takes, segments=segments, classifier=deep.CommandClassifier(epochs=25), jobs=1)
rounded(commands.classifier.learned_.weights)
commands.save(folder / "commands")
commands = deep.CommandModel.load(folder / "commands")
throat, motion = rs.demodulate(rs.read_capture(take.radar)), deep.lip_motion(lips)
arrays["throat"] = throat.samples
said = [
    deep.Command(
        rs.Audio(throat.samples[n * 600 + 400 :][:1200], 2000), motion.between(0.3 * n, 0.3 * n + 0.6)
    )
    for n in range(10)
]
arrays["classifier.chances"] = commands.classifier.predict_proba(said)
asked = [deep.Segment("take09", start, start + 0.3, "") for start in np.arange(0.1, 2, 0.2)]
answers, _ = deep.recognise_commands(
    rs.find_takes("data_samples/test"), segments=asked, model=commands, jobs=1
)
arrays["commands.labels"] = np.array([answer.label for answer in answers])
recordings = import_module("radarspeech.deep.commands.recordings")
arrays["commands.offset"] = commands.timing.placed(
    recordings.Recording(throat, motion, lips.duration, None)
).clock.offset

multimodal = deep.fit_multimodal(trials, pretrain=False, window=3, schedule=deep.Schedule(15))
rounded(multimodal.weights)
multimodal.save(folder / "multimodal")
multimodal = deep.MultimodalModel.load(folder / "multimodal")
arrays["multimodal.log_mel"] = multimodal.layers({"throat": throat, "lips": motion}).log_mel.astype("f4")

np.savez(folder / "inputs and predictions.npz", **arrays)
shutil.make_archive(str(Path(__file__).with_name("format-1")), "zip", folder)
