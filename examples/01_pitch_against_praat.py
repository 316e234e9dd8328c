"""Track F0 in a 44.1 kHz capture from a sound card's jack, and plot it against Praat.

Give a capture's name to use your own; otherwise one is simulated. For a folder, see `rs.compare`.
"""

import sys

import numpy as np

import radarspeech as rs

if len(sys.argv) > 1:
    capture, title = rs.read_capture(sys.argv[1]), sys.argv[1]
else:
    times = np.arange(300) / 100
    syllables = np.maximum(np.sin(2 * np.pi * 1.4 * times) + 0.4, 0)
    melody = 150 - 12 * times + 20 * np.sin(2 * np.pi * 0.9 * times)
    voice = rs.PitchTrack(times, np.where(syllables > 0, melody, np.nan), level=np.sqrt(syllables))
    capture, title = rs.simulate(voice, scene="jack", rng=0).capture, "Simulated radar"

track = rs.track_pitch(capture)
vibration = rs.demodulate(capture)
praat = rs.praat_pitch(vibration)
print(rs.compare_pitch(track, praat))

figure = rs.plots.pitch_figure(
    track, reference=praat, vibration=vibration, reference_label="Praat on the demodulated radar", title=title
)
rs.plots.save_figure("example-output/pitch_against_praat.png", figure)
