"""Time and memory of lip tracking on a clip and on minutes of 720p: ``python -m benchmarks.lips_speed CLIP``.

CLIP is a few seconds of a face, which is enlarged and looped. Times are processor time.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2

from radarspeech.io.video import read_frames, write_video
from radarspeech.lips.tracker import track_lips


def loop(source: Path, target: Path, *, seconds: float) -> None:
    """Repeat a video's packets without encoding them again."""
    with av.open(str(source)) as reader, av.open(str(target), "w") as writer:
        stream = reader.streams.video[0]
        copy = writer.add_stream_from_template(stream)
        packets = [packet for packet in reader.demux(stream) if packet.size]
        for repeat in range(round(seconds / (stream.duration * stream.time_base))):
            for packet in packets:
                again = av.Packet(bytes(packet))
                again.pts, again.dts = (
                    stamp + repeat * stream.duration for stamp in (packet.pts, packet.dts)
                )
                again.time_base, again.is_keyframe, again.stream = stream.time_base, packet.is_keyframe, copy
                writer.mux(again)


def decode(video: Path) -> None:
    with av.open(str(video)) as container:
        for frame in container.decode(video=0):
            frame.to_ndarray(format="rgb24")


def compare(name: str, video: Path, *, repeats: int = 1) -> None:
    """Print a row of the table."""
    decoding = tracking = 0.0
    for _ in range(repeats):
        start = time.process_time()
        decode(video)
        middle = time.process_time()
        found = track_lips(video, crops=False).found
        decoding, tracking = decoding + middle - start, tracking + time.process_time() - middle
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB
    print(
        f"| {name} | {found.sum()} of {len(found)} | {decoding / repeats:.3g} | {tracking / repeats:.3g} "
        f"| {tracking / decoding:.1f} | {peak:.0f} |"
    )


def main() -> None:
    pictures = [frame.picture for frame in read_frames(sys.argv[1])]
    large = (cv2.resize(picture, (900, 720), interpolation=cv2.INTER_CUBIC) for picture in pictures)
    print("| Video | Frames with lips | Decoding, s | Tracking, s | Ratio | Peak memory, MB |")
    print("|---|---|---|---|---|---|")
    track_lips(sys.argv[1])  # loads the compiled code
    compare("The clip", Path(sys.argv[1]), repeats=20)
    with tempfile.TemporaryDirectory() as folder:
        short, video = Path(folder, "short.mp4"), Path(folder, "long.mp4")
        write_video(
            short, (cv2.copyMakeBorder(p, 0, 0, 190, 190, cv2.BORDER_REPLICATE) for p in large), quality=23
        )
        for minutes in 1, 10:
            loop(short, video, seconds=60 * minutes)
            compare(f"720p, {minutes} min", video)


if __name__ == "__main__":
    main()
