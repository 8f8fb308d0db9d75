import subprocess
import sys

CALLER = """
from viewer.base.kernels import compile_listeners, kernel
from callee import constant

@kernel
def doubled():
    return 2 * constant()

compile_listeners.append(lambda: print("compiling"))
print(doubled())
"""
CALLEE = "from viewer.base.kernels import kernel\n@kernel\ndef constant():\n    return {}\n"


def test_the_cache_is_used_and_notices_a_change_in_another_file(tmp_path):
    def output():
        command = [sys.executable, "-B", "caller.py"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert output() == ["compiling", "2"]
    assert output() == ["2"]
    (tmp_path / "callee.py").write_text(CALLEE.format(21))
    assert output() == ["compiling", "42"]
    for cached in tmp_path.glob("__pycache__/*.nb?"):
        cached.write_bytes(b"damaged")
    assert output() == ["compiling", "42"]
