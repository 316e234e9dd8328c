import shutil
import subprocess
import sys
import zipfile

import pytest

HEAVY = {"cv2", "matplotlib", "numba", "parselmouth", "skimage", "sklearn", "sounddevice", "torch"}


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("import radarspeech", set()),
        ("import radarspeech.cli", set()),
        ("import radarspeech as rs; rs.track_pitch('test/take09.radar.wav')", {"numba"}),
    ],
)
def test_only_what_is_needed_is_imported(samples, code, allowed):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert HEAVY & set(subprocess.check_output(command, cwd=samples, text=True).split()) <= allowed


def test_the_wheel_holds_every_file_of_the_package(samples, tmp_path):
    root, source = samples.parent, tmp_path / "source"
    shutil.copytree(
        root / "radarspeech", source / "radarspeech", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(root / name, source)
    files = {
        path.relative_to(source).as_posix() for path in source.glob("radarspeech/**/*") if path.is_file()
    }
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    assert files <= set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
