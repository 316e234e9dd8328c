"""Walk a 44.1 kHz capture from a sound card's jack through each step, from I and Q to glottal cycles.

Give a capture's name to use your own; otherwise a sample is taken, whose radar is simulated.
"""

import sys
from pathlib import Path

import radarspeech as rs

sample = Path(__file__).parents[1] / "data_samples/test/take09.radar.wav"
path = Path(sys.argv[1]) if len(sys.argv) > 1 else sample

capture = rs.read_capture(path).cut(0, 10)
print("1. The two channels:", capture)
print("2. What is wrong with the set-up:", ", ".join(rs.diagnose(capture).faults) or "nothing")

vibration = rs.demodulate(capture)
print("3. Less body motion and hum, along the axis of the swing:", vibration)

track = rs.track_pitch(capture)
print("4. F0:", track)

# Single cycles show only in a short stretch, so take the loudest tenth of a second.
start = max(track.times[track.level.argmax()] - 0.05, 0)
modes = rs.track_modes(capture)
print("5. The tracker's VMD modes, one for each harmonic:", modes)
print("6. Cycles:", rs.voice_quality(capture, pitch=track))
moment = vibration.cut(start, start + 0.1)
cycles = rs.voice_quality(moment, pitch=track.cut(start, start + 0.1))

figure = rs.plots.new_figure(width=11, height=9)
figure.suptitle(path.name + (", simulated radar" if path == sample else ""), parse_math=False)
panels = figure.subplots(3, 2).flat
if capture.is_quadrature:
    rs.plots.plot_iq(capture, ax=panels[0])
rs.plots.plot(capture, ax=panels[1]).set_title("Both sidebands, less body motion", fontsize="medium")
rs.plots.plot(vibration, ax=panels[2]).set_title("The demodulated vibration", fontsize="medium")
rs.plots.plot(track, vibration=vibration, ax=panels[3])
rs.plots.plot(modes, ax=panels[4]).set_xlim(start, start + 0.1)
rs.plots.plot(cycles, vibration=moment, ax=panels[5])
rs.plots.save_figure("example-output/jack_capture_step_by_step.png", figure)
rs.write_audio("example-output/vibration.wav", vibration.resampled(8000).normalized())
