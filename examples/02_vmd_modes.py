"""Split the vibration of a throat into its harmonics with VMD, and check the result against vmdpy."""

import numpy as np

import radarspeech as rs
from radarspeech.plots.figures import new_figure, save_figure
from radarspeech.plots.radar import plot_modes

vowel = rs.PitchTrack([0, 0.02, 0.18, 0.2], f0=[146, 145, 140, 139], level=[0, 1, 0.8, 0])
vibration = rs.demodulate(rs.simulate(vowel, scene="bench", rng=0).capture)

ours = rs.vmd(vibration, n_modes=3, start=[130, 300, 450])
print(f"Centres at {ours.centres.round()} Hz after {ours.iterations} iterations")

print(f"The tracker's modes, which follow the glide: {rs.track_modes(vibration).centres.round()} Hz")

difference = rs.vmd(vibration, engine="vmdpy").modes - rs.vmd(vibration).modes
print(
    f"Distance from vmdpy: {np.linalg.norm(difference) / np.linalg.norm(vibration.samples):.0e} of the signal"
)

figure = new_figure()
plot_modes(ours, ax=figure.add_subplot())
save_figure("example-output/vmd_modes.png", figure)
