import subprocess
import sys

import pytest

CALLER = """
from viewer.base.kernels import compile_listeners
from viewer.base.kernels import kernel
from far import sizes
from far.middle import relayed
from far.offsets import OFFSETS

@kernel
def total():
    return relayed() + OFFSETS[0] + sizes.SIZE

compile_listeners.append(lambda: print("compiling"))
print(total())
"""
KERNEL = "from viewer.base.kernels import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"
FILES = {
    "caller.py": CALLER,
    "far/middle.py": KERNEL.format("from farther.end import one", "relayed", "one()"),
    "farther/end.py": KERNEL.format("", "one", 1),
    "far/offsets.py": "import numpy\nOFFSETS = numpy.array([10])",
    "far/sizes.py": "SIZE = 100",
    "unrelated.py": "",
}


@pytest.fixture
def output(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)

    def output(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        command = [sys.executable, "-B", "caller.py"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    return output


def test_the_cache_is_used_and_notices_every_change_that_reaches_a_kernel(output, tmp_path):
    assert output(FILES) == ["compiling", "111"]
    assert output({"unrelated.py": "changed = True"}) == ["111"]
    assert output({"farther/end.py": KERNEL.format("", "one", 2)}) == ["compiling", "112"]
    assert output({"far/offsets.py": "import numpy\nOFFSETS = numpy.array([20])"})[1] == "122"
    assert output({"far/sizes.py": "SIZE = 200"}) == ["compiling", "222"]
    for cached in tmp_path.rglob("*.nb?"):
        cached.write_bytes(b"damaged")
    assert output({}) == ["compiling", "222"]
    for cached in tmp_path.rglob("*.nbc"):  # inside the machine code, where it still unpickles
        data = bytearray(cached.read_bytes())
        start = data.index(b"\x7fELF" if sys.platform == "linux" else b"text") + 8
        data[start : start + 400] = b"\xcc" * 400
        cached.write_bytes(data)
    assert output({})[-1] == "222"
    assert output({}) == ["222"]
