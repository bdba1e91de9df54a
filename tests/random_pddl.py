"""Seeded random PPDDL, with every connective and effect nested in every other."""

import random

STORED, DERIVED = {"p": 0, "q": 1, "r": 2}, {"d": 1}
TYPES, OBJECTS = ["thing", "big", "small", "(either big small)", "object"], ["k", "x", "y"]


class Writer:
    def __init__(self, seed, chance=True):
        self.rng = random.Random(seed)
        self.compounds = ["and", "and", "when", "forall", "chance" if chance else "and"]

    def atom(self, names, arities):
        predicate = self.rng.choice(sorted(arities))
        return f"({predicate} {' '.join(self.rng.choices(names, k=arities[predicate]))})"

    def bound(self, names):
        """Few names, so that variables hide each other."""
        name = self.rng.choice(["?a", "?b", "?c"])
        return f"({name} - {self.rng.choice(TYPES)})", [*names, name, name]

    def condition(self, names, depth, arities=STORED | DERIVED):
        declared, inner = self.bound(names)
        match kind := self.rng.choice(["and", "or", "imply", "not", "exists", "forall", "=", ""]) if depth else "":
            case "and" | "or" | "imply" | "not":
                parts = [self.condition(names, depth - 1, arities) for _ in range(1 if kind == "not" else 2)]
                return f"({kind} {' '.join(parts)})"
            case "exists" | "forall":
                return f"({kind} {declared} {self.condition(inner, depth - 1, arities)})"
        return self.atom(names, {"=": 2} if kind else arities)

    def effect(self, names, depth):
        declared, inner = self.bound(names)
        match self.rng.choice(self.compounds if depth else ["add", "delete", "reward"]):
            case "and":
                return f"(and {self.effect(names, depth - 1)} {self.effect(names, self.rng.randrange(depth))})"
            case "when":
                return f"(when {self.condition(names, 2)} {self.effect(names, depth - 1)})"
            case "forall":
                return f"(forall {declared} {self.effect(inner, depth - 1)})"
            case "chance":
                second = self.rng.choice(["0.2", "3/4"])
                return f"(probabilistic 1/4 {self.effect(names, depth - 1)} {second} {self.effect(names, 0)})"
            case "reward":
                return f"({self.rng.choice(['increase', 'decrease'])} (reward) {self.rng.randint(1, 9)})"
            case "add":
                return self.atom(names, STORED)
        return f"(not {self.atom(names, STORED)})"

    def action(self, name):
        declared, names = self.bound(["k"])
        effect = f"(and {self.effect(names, 3)} {self.effect(names, 1)})"
        return f"(:action {name} :parameters {declared} :precondition {self.condition(names, 3)} :effect {effect})"

    def write(self, folder):
        paths = folder / "domain.pddl", folder / "problem.pddl"
        paths[0].write_text(f"""(define (domain random) (:requirements :rewards)
          (:types big small - thing) (:constants k - thing) (:predicates (p) (q ?a - thing) (r ?a - thing ?b) (d ?a))
          (:derived (d ?a) (or {self.condition(["?a", "k"], 2, STORED)} (exists (?b) (and (r ?a ?b) (d ?b)))))
          {" ".join(map(self.action, ["one", "two", "three"]))})""")
        paths[1].write_text(f"""(define (problem random) (:domain random) (:objects x - big y - small)
          (:init {" ".join(self.atom(OBJECTS, STORED) for _ in range(6))})
          (:goal {self.condition(OBJECTS, 3)}))""")
        return paths
