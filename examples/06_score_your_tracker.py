"""Score an F0 tracker of your own in each simulated condition, beside the built-in one."""

import numpy as np

import radarspeech as rs


def my_tracker(capture: rs.Capture) -> rs.PitchTrack:
    """The highest peak of each 50 ms spectrum. Put your own method here."""
    vibration = rs.demodulate(capture)
    width, hop = round(0.05 * vibration.rate), round(0.01 * vibration.rate)
    frames = np.lib.stride_tricks.sliding_window_view(vibration.samples, width)[::hop]
    spectra = np.abs(np.fft.rfft(frames * np.hanning(width), 2048))
    f0 = np.fft.rfftfreq(2048, 1 / vibration.rate)[spectra.argmax(axis=1)]
    voiced = (spectra.max(axis=1) > 0.2 * spectra.max()) & (f0 > 60)
    return rs.PitchTrack(
        (np.arange(len(f0)) * hop + width / 2) / vibration.rate, np.where(voiced, f0, np.nan)
    )


times = np.arange(600) / 100
speaking = np.sin(2 * np.pi * 0.9 * times) > -0.3
voice = rs.PitchTrack(times, np.where(speaking, 125 + 25 * np.sin(4 * times), np.nan))

print("F0 frame error, % (simulated radar)\ncondition    mine  built in")
for name in rs.CONDITIONS:
    simulation = rs.simulate(voice, scene=name, rng=0)
    mine, built_in = (
        rs.compare_pitch(tracker(simulation.capture), simulation.pitch)
        for tracker in (my_tracker, rs.track_pitch)
    )
    print(f"{name:9}{mine.ffe:8.1f}{built_in.ffe:10.1f}")
