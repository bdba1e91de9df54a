"""Feed relrl's readers changed copies of small valid files. Each must give a result, or an error that names its file.

What is read is then compiled and run for a few steps, and what can be saved is saved and loaded again. The shortest
input for each kind of fault is kept under --out. After a crash, its cause is in the folder `current` there.
"""

import argparse
import faulthandler
import random
import shutil
import signal
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fuzzing.mutation import Mutator
from fuzzing.readers import READERS, Reader
from table import Row, print_table

import relrl
import relrl.kernels
from relrl.bulk import rarely_collecting

SAMPLES = Path(__file__).parent / "fuzzing" / "samples"
READ, REFUSED = "read", "refused"

_CPU_SECONDS = 10
_STUCK_SECONDS = 120  # No signal reaches a kernel, so this ends the process.


class Trial(NamedTuple):
    outcome: str
    """`READ`, `REFUSED`, or the kind of fault."""
    sample: Path
    content: bytes


def trials(name: str, folder: Path, count: int, seed: int = 0) -> Iterator[Trial]:
    """Try a reader on so many inputs, in a copy of its samples."""
    reader = READERS[name]
    shutil.copytree(SAMPLES / reader.samples, folder, dirs_exist_ok=True)
    texts = {file: file.read_text() for file in sorted(folder.rglob(reader.files))}
    samples = {file: folder / file.relative_to(folder).parts[0] for file in texts}
    mutator, rng, seen = Mutator(texts.values()), random.Random(seed), set()
    while len(seen) < count:
        file = rng.choice(list(texts))
        content = mutator.mutant(texts[file], rng)
        if hash((file, content)) not in seen:
            seen.add(hash((file, content)))
            file.write_bytes(content)
            yield Trial(outcome(reader, samples[file]), samples[file], content)
            file.write_text(texts[file])


def outcome(reader: Reader, sample: Path) -> str:
    try:
        reader.use(sample)
    except relrl.InputError as error:
        is_located = error.where and Path(error.where.file).is_relative_to(sample)
        return REFUSED if is_located else f"not located, {_origin(error)}"
    except Exception as error:
        return f"{type(error).__name__}, {_origin(error)}"
    return READ


def _origin(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    frame = [frame for frame in frames if "site-packages" not in frame.filename or "relrl" in frame.filename][-1]
    return f"{Path(frame.filename).name}:{frame.lineno}"


def _too_slow(number: int, frame: object) -> None:
    raise TimeoutError


def _wind_clocks() -> None:
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    faulthandler.dump_traceback_later(_STUCK_SECONDS, exit=True)


def fuzz(name: str, count: int, seed: int, out: Path) -> Row:
    outcomes, shortest, began = Counter[str](), dict[str, int](), time.process_time()
    shutil.rmtree(out / "current", ignore_errors=True)
    _wind_clocks()
    for kind, sample, content in trials(name, out / "current", count, seed):
        outcomes[kind] += 1
        if kind not in (READ, REFUSED) and len(content) < shortest.get(kind, len(content) + 1):
            shortest[kind] = len(content)
            shutil.rmtree(out / name / kind, ignore_errors=True)
            shutil.copytree(sample, out / name / kind)
        _wind_clocks()
    counts = {"Inputs": count, "Read": outcomes.pop(READ, 0), "Refused": outcomes.pop(REFUSED, 0)}
    return {"Reader": name, **counts, "Faults": outcomes.total(), "CPU s": f"{time.process_time() - began:.0f}"}


@rarely_collecting()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(READERS), help=f"some of: {', '.join(READERS)}")
    parser.add_argument("--inputs", type=int, default=100_000, help="distinct inputs for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    relrl.kernels.compile_all()
    warnings.simplefilter("error")
    faulthandler.enable()
    signal.signal(signal.SIGPROF, _too_slow)
    print_table(fuzz(name, options.inputs, options.seed, options.out) for name in options.readers)


if __name__ == "__main__":
    main()
