"""Print the policies that `run.py --keep` left for one seed, as the sections of docs/gallery.md."""

import argparse
from pathlib import Path

import relrl


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    options = parser.parse_args()
    files = [file for folder in options.folders for file in folder.glob(f"seed-{options.seed}/*/policy.pl")]
    for file in sorted(files, key=lambda file: file.parent.name):
        print(f"\n## {file.parent.name}\n\n```prolog\n{relrl.load(file)}\n```")


if __name__ == "__main__":
    main()
