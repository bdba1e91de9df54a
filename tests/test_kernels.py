"""The cache of compiled kernels, tried on a copy of the package that has only two toy kernels."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import relrl.kernels

CALLEE = """
from relrl.kernels import inner

@inner
def step(number: int) -> int:
    return number + 1
"""

CALLER = """
from relrl.callee import step
from relrl.kernels import kernel

@kernel
def twice(number: int) -> int:
    return step(step(number))
"""

SCRIPT = "from relrl.caller import twice; print(twice(0), len(twice.stats.cache_misses))"


class Install:
    def __init__(self, folder):
        self.package, self.cache = folder / "site" / "relrl", folder / "cache"
        kernels = Path(relrl.kernels.__file__).parent
        shutil.copytree(kernels, self.package / "kernels", ignore=shutil.ignore_patterns("__pycache__"))
        for name, source in {"__init__.py": "", "callee.py": CALLEE, "caller.py": CALLER}.items():
            (self.package / name).write_text(source)

    def run(self):
        """What the kernel returns in a new process, and whether it had to be compiled."""
        environment = os.environ | {"RELRL_CACHE_DIR": str(self.cache), "PYTHONPATH": str(self.package.parent)}
        command = [sys.executable, "-B", "-c", SCRIPT]
        done = subprocess.run(command, env=environment, cwd=self.package.parent, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        self.said, (result, misses) = done.stderr, map(int, done.stdout.split())
        return result, misses > 0


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_a_change_to_a_callee_in_another_file_is_compiled_into_a_new_folder(install):
    assert install.run() == (2, True)
    (install.package / "callee.py").write_text(CALLEE.replace("+ 1", "+ 5"), newline="\r\n")
    assert install.run() == (10, True)
    (install.package / "callee.py").write_text(CALLEE.replace("+ 1", "+ 7"), newline="\r\n")
    assert install.run() == (14, True)
    assert len(list(install.cache.glob("*/caller*.nbi"))) == 3


def test_a_change_to_a_kernel_that_is_not_called_compiles_no_caller(install):
    assert install.run() == (2, True)
    (install.package / "other.py").write_text(CALLEE)
    assert install.run() == (2, False)


def test_a_read_only_install_compiles_once(install):
    paths = [install.package, *install.package.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        assert install.run() == (2, True)
        assert "Compiling" in install.said
        assert install.run() == (2, False)
        assert install.said == ""
        # Permissions do not stop root, so look as well.
        assert set(install.package.rglob("*")) == set(paths[1:])
    finally:
        for path in paths:
            path.chmod(0o755)


def test_an_unwritable_cache_folder_still_works_and_says_what_to_do(install):
    install.cache.write_text("A file is in the way.")
    assert install.run() == (2, True)
    assert "Set RELRL_CACHE_DIR to a folder that you can write to." in install.said
