"""Relational data sets with known answers, in memory and as the files of other systems."""

import random
from pathlib import Path

# A parcel is `careful` if it has a fragile item, `plain` if it has only others, and `empty` if it has none.
PARCELS = {
    "p1": ("careful", ["vase", "book"]),
    "p2": ("empty", []),
    "p3": ("plain", ["book"]),
    "p4": ("careful", ["lamp"]),
    "p5": ("plain", ["sock", "book"]),
    "p6": ("empty", []),
    "p7": ("careful", ["sock", "vase"]),
    "p8": ("plain", ["sock"]),
    "p9": ("empty", []),
}
FRAGILE = "fragile(vase).\nfragile(lamp).\n"
MODELS_SETTINGS = "load(models).\nclasses([careful, plain, empty]).\nrmode(holds(+-X)).\nrmode(fragile(+X)).\n"
MODELS = "".join(
    f"begin(model({name})).\n{label}.\n" + "".join(f"holds({item}).\n" for item in items) + f"end(model({name})).\n"
    for name, (label, items) in PARCELS.items()
)
KEY_SETTINGS = """predict(parcel(+id, -handling)).
typed_language(yes).
type(holds(id, item)).
type(fragile(item)).
rmode(holds(+P, +-X)).
rmode(fragile(+X)).
"""
LABELS = "".join(f"parcel({name}, {label}).\n" for name, (label, _) in PARCELS.items())
CONTENTS = "".join(f"holds({name}, {item}).\n" for name, (_, items) in PARCELS.items() for item in items)
KEY_TREE = """parcel(A, Value)
holds(A, B) ?
+--yes: fragile(B) ?
|       +--yes: [careful] 3 [careful:3, empty:0, plain:0]
|       +--no:  [plain] 3 [careful:0, empty:0, plain:3]
+--no:  [empty] 3 [careful:0, empty:3, plain:0]"""
MODES = "mode: parcel(+id, #handling).\nmode: holds(+id, -item).\nmode: fragile(+item).\n"

ABOVE = "above(X, Y) :- on(X, Y).\nabove(X, Z) :- above(X, Y), on(Y, Z).\n"
SHAPES = "rmode(round(+-X)). rmode(red(+-X)). rmode(inside(+X, +-Y))."


def write(folder, files):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(folder)


def write_ace(folder, settings=KEY_SETTINGS, kb=LABELS + CONTENTS, bg=FRAGILE):
    return write(folder, {"data.s": settings, "data.kb": kb, "data.bg": bg}) / "data.s"


def write_boostsrl(folder, modes=MODES, facts=CONTENTS + FRAGILE, pos=LABELS, neg="", split="train"):
    files = {f"{split}/{split}_{kind}.txt": text for kind, text in {"facts": facts, "pos": pos, "neg": neg}.items()}
    return write(folder, {"background.txt": modes, **files})


def scenes(count, seed):
    """Random shapes, and whether a round one is inside a red one."""
    chance, examples, labels = random.Random(seed), [], []
    for _ in range(count):
        shapes = range(chance.randint(2, 5))
        facts = [(kind, shape) for kind in ("round", "red") for shape in shapes if chance.random() < 0.5]
        facts += [("inside", shape, chance.randrange(shape)) for shape in shapes[1:] if chance.random() < 0.8]
        examples.append(facts)
        labels.append(any(f[0] == "inside" and ("round", f[1]) in facts and ("red", f[2]) in facts for f in facts))
    return examples, labels


def tower(*blocks):
    """From the top down."""
    return [("on", upper, lower) for upper, lower in zip(blocks, [*blocks[1:], "table"], strict=True)]
