"""Drawn speakers, and video files in the forms that phones and browsers save."""

from fractions import Fraction

import av
import numpy as np

from radarspeech.lips.drawing import draw_face


def speaking(frames=25, *, resting_width=40, **look):
    """Return pictures of a drawn face that speaks, and the width and height of its lips in each."""
    phase = 2 * np.pi * np.arange(frames) / 25
    sizes = resting_width * np.column_stack([1 + 0.18 * np.sin(phase), 0.48 - 0.17 * np.cos(2 * phase)])
    return [draw_face(width=w, height=h, resting_width=resting_width, **look) for w, h in sizes], sizes


def encode(
    path, pictures, *, times=None, codec=None, rotation=0, mirrored=False, container_options=None, **settings
):
    """Write a video without the package's writer. Players turn it by `rotation` degrees anticlockwise."""
    codec = codec or ("libvpx" if path.suffix == ".webm" else "libx264")
    options = {
        "libx264": {"crf": "16", "preset": "ultrafast"},
        "libx265": {"crf": "16", "preset": "ultrafast", "x265-params": "log-level=none"},
        "mjpeg": {"qmax": "3"},
    }.get(codec, {"crf": "10", "b": "4M", "deadline": "realtime", "cpu-used": "8"})
    with av.open(str(path), "w", container_options=container_options) as container:
        stream = container.add_stream(codec, 25, options)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for name, value in {"pix_fmt": "yuv420p", **settings}.items():
            setattr(stream.codec_context, name, value)
        packets = []
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame = frame.reformat(format=stream.codec_context.pix_fmt)
            frame.pts, frame.time_base = index, Fraction(1, 25)
            packets += stream.encode(frame)
        for packet in packets + stream.encode():
            # Encoders refuse repeated times, so they are stamped on the packets, as a browser does.
            if times is not None:
                packet.pts = packet.dts = round(1000 * times[packet.pts])
                packet.time_base, packet.duration = Fraction(1, 1000), 0
            container.mux(packet)
    if rotation or mirrored:
        _set_display_matrix(path, np.radians(rotation), -1 if mirrored else 1)
    return path


def _set_display_matrix(path, angle, mirror):
    """The matrix stands 44 bytes after the name of the QuickTime track header, in 16.16 fixed point."""
    cos, sin = round(np.cos(angle)), round(np.sin(angle))
    matrix = (np.array([mirror * cos, -sin, 0, mirror * sin, cos]) << 16).astype(">i4").tobytes()
    content = bytearray(path.read_bytes())
    start = content.rindex(b"tkhd") + 44
    content[start : start + len(matrix)] = matrix
    path.write_bytes(content)
