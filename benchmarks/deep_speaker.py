"""Words understood and ESTOI of ``train --method deep`` on GRID, beside the most that it could reach.

    python benchmarks/deep_speaker.py

Video and sound are real; the radar is simulated.
"""

import time

import grid
import numpy as np

import radarspeech as rs
from radarspeech.speaker.gain import speech_gain
from radarspeech.speaker.training_set import Utterance
from radarspeech.speaker.tuning import VOICE
from radarspeech.vocoder.controls import ControlFitter


def perfect(example: rs.Example) -> rs.Audio:
    """Speak the microphone's own envelope, as a network that made no error would."""
    utterances, envelope = VOICE.utterances(example.pitch), np.zeros_like(example.envelope)
    for frames in utterances:
        envelope[frames] = Utterance(example, frames, 0).envelope
    formants = ControlFitter().feed(
        envelope, example.pitch, gain=speech_gain(example.pitch, utterances, VOICE)
    )
    return rs.synthesize(example.pitch, formants, duration=example.lips.duration)


def main() -> None:
    takes = grid.takes("test")
    training, test = (
        rs.load_examples(part, cache=grid.WORK / "features")[0] for part in (grid.takes("train"), takes)
    )
    start = time.process_time()
    model = rs.fit_speaker(training, method="deep")
    minutes = (time.process_time() - start) / 60
    print(
        f"{len(training)} training takes in {minutes:.1f} minutes of processor time; {len(test)} test takes\n"
    )

    listener, heard = grid.Listener(), {take.name: rs.read_audio(take.video) for take in takes}
    speakers = {
        "Deep model": lambda example: (
            rs.recover(example.pitch, example.lips, model, offset=0, force=True).speech
        ),
        "The true envelope in its place": perfect,
    }
    print("| Speech | Words right, % | ESTOI |\n|---|---|---|")
    for label, speak in speakers.items():
        spoken = {example.name: speak(example) for example in test}
        words = np.mean([listener.words_right(speech, name) for name, speech in spoken.items()])
        estoi = np.mean([rs.intelligibility(speech, heard[name])[1] for name, speech in spoken.items()])
        print(f"| {label} | {words:.1f} | {estoi:.3f} |")


if __name__ == "__main__":
    main()
