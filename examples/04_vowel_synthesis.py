"""Speak "ee-ah-oo" from three rows of formants, and let Praat measure them back."""

import radarspeech as rs

EE, AH, OO = [270, 2290, 3010], [730, 1090, 2440], [300, 870, 2240]
UPPER = [3500, 4500, 5700, 6900]  # without these the voice is muffled

times = [0.0, 0.05, 0.4, 0.55, 0.9, 1.05, 1.4, 1.5]
rows = [vowel + UPPER for vowel in (EE, EE, EE, AH, AH, OO, OO, OO)]
formants = rs.FormantTrack(times, rows, voice=[0, *[0.1] * 6, 0])
speech = rs.synthesize(rs.PitchTrack([0, 0.7, 1.5], [110, 130, 95]), formants)
rs.write_audio("example-output/vowels.wav", speech)

heard = rs.praat_formants(speech, n_formants=3).at([0.25, 0.7, 1.2])
for asked, measured in zip((EE, AH, OO), heard.frequencies, strict=True):
    print("asked for", asked, "and Praat measures", measured.round().tolist())
