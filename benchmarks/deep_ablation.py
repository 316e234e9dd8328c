"""The multimodal paper's system on GRID: the ladder of streams, and Stage I against training end to end.

    python benchmarks/deep_ablation.py

The radar is simulated. Word times are read only by Stage I and by the probes.
"""

import argparse
from dataclasses import replace

import deep_sensing
import grid
import numpy as np

import radarspeech as rs
from radarspeech.deep import Schedule, Trial, fit_multimodal, linear_probe
from radarspeech.deep.commands.recordings import Recording

RUNS = {
    "Radar, end to end": (["radar"], False),
    "Lips, end to end": (["lips"], False),
    "Both, end to end": (["radar", "lips"], False),
    "Both, with Stage I": (["radar", "lips"], True),
}


def trial_of(take: rs.Take, recording: Recording) -> Trial:
    throat = recording.throat
    in_step = throat.samples[round((take.offset or 0) * throat.rate) :][
        : round(recording.duration * throat.rate)
    ]
    streams = {"radar": replace(throat, samples=in_step), "lips": recording.lips}
    return Trial(streams, rs.read_audio(take.video), take.name, words=grid.words()[take.name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=25)
    parser.add_argument("--validation", action="store_true", help="test on an eighth of the training takes")
    options = parser.parse_args()
    training, test = (
        [trial_of(take, recording) for take, recording in part.items() if recording.lips]
        for part in deep_sensing.split(validation=options.validation)
    )
    listener, schedule = grid.Listener(), Schedule(options.epochs, learning_rate=3e-3)

    print(f"{len(training)} training and {len(test)} test takes\n")
    print("| Streams | Words right, % | ESTOI | Probe on the encoders, % | Probe on the BiLSTM, % |")
    print("|---" * 5 + "|")
    for name, (streams, pretrain) in RUNS.items():
        model = fit_multimodal(
            training,
            streams=streams,
            pretrain=pretrain,
            normalization={"radar": "instance"},
            window=3,
            schedule=schedule,
        )
        spoken = [(model.recover(trial.streams), trial) for trial in test]
        words = np.mean([listener.words_right(speech, trial.name) for speech, trial in spoken])
        estoi = np.mean([rs.intelligibility(speech, trial.audio)[1] for speech, trial in spoken])
        encoders, lstm = (
            probe.accuracy for probe in linear_probe(model, training=training, test=test).values()
        )
        print(f"| {name} | {words:.1f} | {estoi:.3f} | {encoders:.1f} | {lstm:.1f} |", flush=True)


if __name__ == "__main__":
    main()
