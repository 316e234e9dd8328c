import subprocess
import sys

import pytest

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from radarspeech.cli import main; main()"


@pytest.mark.parametrize(
    "arguments",
    [
        "train {takes} --method deep -o model",
        "recover {takes} --model deep.safetensors -j 1",
        "commands train {takes} --segments words.csv -o model",
        "deep rvtall .",
    ],
)
def test_asking_for_the_deep_module_says_what_to_install(samples, tmp_path, arguments):
    (tmp_path / "deep.safetensors").write_bytes(b'\x10\0\0\0\0\0\0\0{"__metadata__":')
    words = [word.format(takes=samples / "train") for word in arguments.split()]
    result = subprocess.run(
        [sys.executable, "-c", WITHOUT_TORCH, *words],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1
    assert 'pip install ".[deep]"' in result.stderr
    assert "Traceback" not in result.stderr
