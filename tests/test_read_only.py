"""An install that cannot be written, run by a user with no home, as in many containers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import radarspeech as rs

PROBE = """
import radarspeech as rs
from radarspeech.dsp.compiling import compiled
from radarspeech.pipeline.batch import run_each
from radarspeech.plots.figures import new_figure, save_figure

rs.train, rs.recover  # these load every module that compiles


@compiled()
def double(x):
    return 2 * x


save_figure("a.png", new_figure())
print(rs.__file__, double(21), *(outcome.result for outcome in run_each(abs, [-1, -2], jobs=2)))
"""


def test_numba_matplotlib_and_joblib_do_without_their_caches(tmp_path):
    """Rights do not stop root, so a file stands wherever a cache folder would be made."""
    package = tmp_path / "radarspeech"
    shutil.copytree(Path(rs.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in (tmp_path, package, *package.glob("**/")):
        (folder / "__pycache__").touch()
    (tmp_path / "probe.py").write_text(PROBE)
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "NUMBA_", "MPL"))
    }
    env["HOME"] = str(tmp_path / "__pycache__" / "home")
    printed = subprocess.check_output([sys.executable, "probe.py"], cwd=tmp_path, env=env, text=True)
    assert printed == f"{package / '__init__.py'} 42 1 2\n"
