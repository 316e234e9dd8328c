"""Print the words understood and the cost of live recovery on GRID: ``python benchmarks/live.py``.

The test clips are played end to end as one stream. Video and sound are real; the radar is simulated.
"""

import time

import grid
import numpy as np
from threadpoolctl import threadpool_limits

import radarspeech as rs
from radarspeech.io.video import read_frames

CLIP, FRAMES, SPEECH_RATE = 3, 75, 16_000

model, takes = (
    rs.train(grid.takes("train", 60), latency=0.2, cache=grid.WORK / "features"),
    grid.takes("test"),
)
heard = [rs.read_audio(take.video).resampled(SPEECH_RATE).samples for take in takes]
heard = np.array([np.pad(samples, (0, SPEECH_RATE))[: CLIP * SPEECH_RATE] for samples in heard])
capture = rs.simulate(
    rs.Audio(heard.ravel(), SPEECH_RATE), scene=rs.CONDITIONS["jack"], rng=np.random.default_rng(0)
).capture
blocks = iter(np.array_split(capture.samples, FRAMES * len(takes)))

live, speech, costs, delays = rs.LiveRecovery(model, capture.rate), [], [], []
with threadpool_limits(1):
    for take in takes:
        pictures = [frame.picture for frame in read_frames(take.video)]
        for picture in (pictures + pictures[-1:] * FRAMES)[:FRAMES]:
            start = time.process_time()
            live.feed_frame(picture, len(costs) * CLIP / FRAMES)
            speech.append(live.feed_radar(next(blocks)))
            costs.append(time.process_time() - start)
            delays.append(live.status.delay)
spoken = [
    rs.Audio(clip, SPEECH_RATE) for clip in np.resize(np.concatenate([*speech, live.flush()]), heard.shape)
]

listener = grid.Listener()
words = np.mean([listener.words_right(clip, take.name) for clip, take in zip(spoken, takes, strict=True)])
estoi = np.mean(
    [
        rs.intelligibility(clip, rs.Audio(truth, SPEECH_RATE))[1]
        for clip, truth in zip(spoken, heard, strict=True)
    ]
)
print(f"Words right {words:.0f} %, ESTOI {estoi:.2f}, greatest delay after a block {max(delays):.2f} s")
share, slowest = np.mean(costs[FRAMES:]) * FRAMES / CLIP, np.percentile(costs[FRAMES:], 99)
print(f"{100 * share:.0f} % of a core; 99 % of blocks within {1e3 * slowest:.0f} ms")
