"""The counterexample loop."""

import logging
import random
from typing import NamedTuple

import numpy as np

from relrl.kernels import cpu_seconds
from relrl.learners.learner import Progress, Task, Training
from relrl.learners.rules.budget import Budget, OutOfTimeError, OutOfWorkError
from relrl.learners.rules.census import Census
from relrl.learners.rules.covering import Coverer
from relrl.learners.rules.example import Example
from relrl.learners.rules.graph import Graph
from relrl.learners.rules.language import RuleList, list_size
from relrl.learners.rules.learner import Rules
from relrl.learners.rules.questions import Matcher
from relrl.learners.rules.rendering import render
from relrl.learners.rules.search import Taste
from relrl.learners.rules.shrinking import Shrinker
from relrl.learners.rules.simplifying import Simplifier
from relrl.learners.rules.trials import Examiner, Failure
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.worlds.dynamics import Dynamics, Encoder

_log = logging.getLogger(__name__)


class Attempt(NamedTuple):
    clauses: RuleList
    examiner: Examiner
    failures: list[Failure]
    solved: int
    cost: float

    @property
    def merit(self):
        return self.solved, -len(self.failures), -list_size(self.clauses)


class Loop:
    def __init__(self, settings: Rules, task: Task) -> None:
        self.began = cpu_seconds()
        self.settings, self.task, self.domain = settings, task, task.model.domain
        self.budget = Budget(settings.effort * 1e9, task.time_limit)
        self.rng, self.random = np.random.default_rng(abs(task.seed)), random.Random(task.seed)
        self.problems = sorted(task.model.problems(task.seed), key=lambda p: (len(p.objects), len(p.facts)))
        self.encoder = Encoder(self.domain.signature)
        self.census = Census(self.domain)
        self.walker = Examiner(None, self.domain, self.encoder, None, Budget())
        for problem in self.problems:
            self.census.record(problem)
        for problem in self.problems[:: max(1, len(self.problems) // 20)]:
            for steps in (3, 10, 30):
                self.census.record(self.walker.after(problem, self.random.getrandbits(30), steps))
        self.vocabulary = Vocabulary(self.domain, self.problems, task.background, self.census)
        self.dynamics = Dynamics(self.domain, self.vocabulary.background, self.encoder)
        self.shrinker = Shrinker(self.dynamics, self.census, settings.states, self.random, self.budget)
        self.examples = {}
        self.unsolvable = []
        self.best = None

    def run(self) -> Training:
        ended = "finished"
        try:
            self.first_examples()
            self.rounds()
        except OutOfWorkError:
            pass
        except OutOfTimeError:
            ended = "time limit"
        policy = render(self.best.clauses if self.best else (), self.vocabulary)
        examiner = Examiner(policy, self.domain, self.encoder, self.task.max_steps, Budget())
        unsolved = tuple(p for p in self.problems if isinstance(examiner.attempt(p, [None]), Failure))
        return Training(policy, len(self.problems), unsolved, tuple(self.unsolvable), cpu_seconds() - self.began, ended)

    def add(self, space) -> bool:
        example = Example(space, self.vocabulary)
        return example.alive > 0 and self.examples.setdefault(example.fingerprint, example) is example

    def first_examples(self) -> None:
        misses = total = 0
        for problem in self.problems:
            space = self.shrinker.explore(problem)
            if space is None:
                misses += 1
            elif not space.solvable:
                self.unsolvable.append(problem)
            elif self.add(space):
                total += len(space)
            if misses >= 4 or total > 4 * self.settings.states:
                break
        self.problems = [p for p in self.problems if p not in self.unsolvable]

    def examine(self, clauses):
        examiner = Examiner(render(clauses, self.vocabulary), self.domain, self.encoder, self.task.max_steps, self.budget)
        failures, solved, cost = [], 0, 0.0
        for problem in self.problems:
            outcome = examiner.attempt(problem, [None, 1, 2, 3])
            if isinstance(outcome, Failure):
                failures.append(outcome)
                if len(failures) >= 25:
                    break
            else:
                solved += 1
                cost += outcome
        if not failures:
            for problem in self.problems:
                outcome = examiner.attempt(problem, range(4, 4 + max(20, 2000 // len(self.problems))))
                if isinstance(outcome, Failure):
                    failures.append(outcome)
        return Attempt(clauses, examiner, failures, solved, cost)

    def rounds(self) -> None:
        previous = ()
        for number in range(1000):
            attempts = []
            if self.examples:
                graph = Graph(list(self.examples.values()))
                matcher = Matcher(graph, self.vocabulary)
                starts = graph.alive
                if not self.settings.all_starts:
                    starts = np.zeros_like(starts)
                    starts[graph.first_state[:-1]] = True
                    starts &= graph.alive
                coverer = Coverer(matcher, starts, self.settings.depth, self.rng, self.budget)
                simplifier = Simplifier(matcher, starts, self.settings.thrift, self.budget)
                for restart in range(2):
                    taste = Taste(*[(0.35, 3.0), (0.6, 6.0)][restart]) if not number else Taste(self.rng.uniform(0.25, 0.8), self.rng.uniform(1.5, 8))
                    t0 = cpu_seconds()
                    clauses, complete = coverer.cover(taste, previous if restart else ())
                    t1 = cpu_seconds(); n = len(clauses)
                    if complete:
                        clauses = simplifier.simplify(clauses)
                    t2 = cpu_seconds()
                    attempt = self.examine(clauses)
                    attempts.append(attempt)
                    _log.info(f"round {number} ex {len(graph.examples)} S {graph.size} E {len(graph.source)} complete {complete} rules {n}->{len(clauses)} size {list_size(clauses):.1f} loss {simplifier.loss(clauses):.1f} solved {attempt.solved} fail {len(attempt.failures)} cost {attempt.cost:.0f} | cover {t1-t0:.1f} simp {t2-t1:.1f} trial {cpu_seconds()-t2:.1f} cpu {cpu_seconds()-self.began:.1f} work {self.budget.spent/1e9:.1f}")
                    _log.debug(str(render(clauses, self.vocabulary)))
                    if self.best is None or attempt.merit > self.best.merit:
                        self.best = attempt
                        self.task.progress(Progress("learning", attempt.solved, len(self.problems)))
            else:
                attempts.append(self.examine(()))
            if self.best and not self.best.failures:
                return
            previous = max(attempts, key=lambda a: a.merit).clauses
            t0, new = cpu_seconds(), []
            for attempt in attempts:
                got = 0
                for failure in (attempt.failures[:1] + self.random.sample(attempt.failures[1:12], len(attempt.failures[1:12])))[:6]:
                    space = self.shrinker.counterexample(attempt.examiner, failure)
                    if space and self.add(space):
                        got += 1
                        new.append((len(space.problem.objects), len(space)))
                    if got >= 4:
                        break
            _log.info(f"   counterexamples {new} {cpu_seconds()-t0:.1f}")
