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

PEEK = """
from relrl.kernels import Words, kernel

@kernel
def peek(heap: Words, place: int) -> int:
    return heap[place]
"""

SCRIPT = "from relrl.caller import twice; print(twice(0), len(twice.stats.cache_misses))"


class Install:
    def __init__(self, folder):
        self.package, self.cache = folder / "site" / "relrl", folder / "cache"
        kernels = Path(relrl.kernels.__file__).parent
        shutil.copytree(kernels, self.package / "kernels", ignore=shutil.ignore_patterns("__pycache__"))
        for name, source in {"__init__.py": "", "callee.py": CALLEE, "caller.py": CALLER}.items():
            (self.package / name).write_text(source)

    def start(self, script=SCRIPT, **variables):
        variables |= {"RELRL_CACHE_DIR": str(self.cache), "PYTHONPATH": str(self.package.parent)}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-B", "-c", script]
        return subprocess.Popen(command, env=os.environ | variables, cwd=self.package.parent, **streams)

    def run(self, process=None):
        """What the kernel returns in a new process, and whether it had to be compiled."""
        process = process or self.start()
        printed, self.said = process.communicate()
        assert process.returncode == 0, self.said
        result, misses = map(int, printed.split())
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


def test_a_full_disk_leaves_nothing_that_a_later_run_trips_on(install):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)); "
    assert install.run(install.start(full + SCRIPT)) == (2, True)
    assert "They could not be kept" in install.said
    assert install.run() == (2, True)


def test_two_first_runs_at_once_leave_a_whole_cache(install):
    assert [install.run(process)[0] for process in [install.start(), install.start()]] == [2, 2]
    assert install.run() == (2, False)


def test_a_cached_file_that_is_cut_short_is_compiled_again(install):
    install.run()
    for pattern in ("*/caller*.nbc", "*/caller*.nbi"):
        [file] = install.cache.glob(pattern)
        file.write_bytes(file.read_bytes()[:100])
        assert install.run() == (2, True)
    assert install.run() == (2, False)


def test_ctrl_c_inside_the_compiler_is_neither_lost_nor_harmful(install):
    script = """if True:
        import signal
        from numba.core.codegen import JITCodeLibrary
        signal.signal(signal.SIGINT, signal.default_int_handler)
        hook = JITCodeLibrary._object_compiled_hook
        JITCodeLibrary._object_compiled_hook = lambda *args: (signal.raise_signal(signal.SIGINT), hook(*args[-2:]))
        from relrl.caller import twice
        try:
            twice(0)
        except KeyboardInterrupt:
            print(twice(0), 0)
    """
    assert install.run(install.start(script)) == (2, False)
    assert "Traceback" not in install.said


def test_bounds_checks_reach_the_arrays_that_are_indexed_as_unsigned(install):
    (install.package / "peek.py").write_text(PEEK)
    process = install.start("import numpy, relrl.peek; relrl.peek.peek(numpy.arange(3), -1)", NUMBA_BOUNDSCHECK="1")
    assert "IndexError" in process.communicate()[1]
