"""Two small PDDL domains with hand-written policies, and a check of plans by plado."""

from plado.parser import parse_and_normalize
from plado.semantics.applicable_actions_generator import ApplicableActionsGenerator
from plado.semantics.goal_checker import GoalChecker
from plado.semantics.successor_generator import SuccessorGenerator
from plado.semantics.task import Task

from relrl.policy.file import parse_policy

FERRY = """
(define (domain ferry)
  (:requirements :typing :strips :negative-preconditions)
  (:types car location)
  (:predicates (at ?c - car ?l - location) (at-ferry ?l - location) (on ?c - car) (empty))
  (:action sail :parameters (?from ?to - location)
    :precondition (and (at-ferry ?from) (not (at-ferry ?to)))
    :effect (and (at-ferry ?to) (not (at-ferry ?from))))
  (:action board :parameters (?c - car ?l - location)
    :precondition (and (at ?c ?l) (at-ferry ?l) (empty))
    :effect (and (on ?c) (not (at ?c ?l)) (not (empty))))
  (:action debark :parameters (?c - car ?l - location)
    :precondition (and (on ?c) (at-ferry ?l))
    :effect (and (at ?c ?l) (empty) (not (on ?c)))))
"""

FERRY_RULES = """
debark(Car, Loc) :- goal_at(Car, Loc).
board(Car, _) :- unachieved_at(Car, _).
sail(_, To) :- on(Car), goal_at(Car, To).
sail(_, To) :- empty, at(Car, To), unachieved_at(Car, _).
"""

_FERRY_SECTIONS = """
:- section(preconditions).
sail(From, To) :- 'at-ferry'(From), location(To), not 'at-ferry'(To).
board(Car, Loc) :- at(Car, Loc), 'at-ferry'(Loc), empty.
debark(Car, Loc) :- on(Car), 'at-ferry'(Loc).

:- section(signature).
domain(ferry). type(car, [object]). type(location, [object]).
predicate(at, [car, location]). predicate('at-ferry', [location]). predicate(on, [car]). predicate(empty, []).
action(sail, [location, location]). action(board, [car, location]). action(debark, [car, location]).
"""

# Roads are one-way, so there are dead ends, and each has a toll.
ROADS = """
(define (domain roads)
  (:requirements :typing :strips :action-costs)
  (:types town)
  (:constants home - town)
  (:predicates (in ?t - town) (road ?from ?to - town))
  (:functions (toll ?from ?to - town) - number (total-cost) - number)
  (:action drive :parameters (?from ?to - town)
    :precondition (and (in ?from) (road ?from ?to))
    :effect (and (in ?to) (not (in ?from)) (increase (total-cost) (toll ?from ?to)))))
"""

ROADS_RULES = "drive(From, To) :- closer(road, goal_in, From, To)."

_ROADS_SECTIONS = """
:- section(signature).
domain(roads). type(town, [object]). constant(home, town).
predicate(in, [town]). predicate(road, [town, town]). predicate(toll, [town, town, number]).
action(drive, [town, town]).
"""


def ferry_problem(cars=1, goal=None):
    """The ferry and the cars are at `west`, and the cars must get to `east`: 4 steps a car, less one."""
    names = [f"car-{number + 1}" for number in range(cars)]
    goal = goal or " ".join(f"(at {car} east)" for car in names)
    return f"""(define (problem crossing) (:domain ferry)
      (:objects {" ".join(names)} - car west east north - location)
      (:init (at-ferry west) (empty) {" ".join(f"(at {car} west)" for car in names)})
      (:goal (and {goal})))"""


def roads_problem(*roads):
    """From `a` to `home`. A road is (from, to, toll)."""
    facts = " ".join(f"(road {start} {end}) (= (toll {start} {end}) {toll})" for start, end, toll in roads)
    return f"""(define (problem trip) (:domain roads) (:objects a b c - town)
      (:init (in a) (= (total-cost) 0) {facts}) (:goal (in home)) (:metric minimize (total-cost)))"""


def ferry_policy(rules=FERRY_RULES):
    return _policy(rules, _FERRY_SECTIONS)


def roads_policy(rules=ROADS_RULES):
    return _policy(rules, _ROADS_SECTIONS)


def _policy(rules, sections):
    return parse_policy(f":- relrl_format(1).\n{rules}\n{sections}\n:- end.\n", "policy.pl")


def write_world(folder, domain, problems):
    """Write `domain.pddl`, and problems by their paths below `problems`. Returns those two paths."""
    (folder / "problems").mkdir(parents=True, exist_ok=True)
    (folder / "domain.pddl").write_text(domain)
    for name, text in problems.items():
        path = folder / "problems" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder / "domain.pddl", folder / "problems"


def is_valid_plan(domain, problem, plan):
    """Whether plado finds each step of a plan file legal, and the goal reached."""
    task = Task(*parse_and_normalize(str(domain), str(problem)))
    legal, successors, state = ApplicableActionsGenerator(task), SuccessorGenerator(task), task.initial_state
    for line in plan.read_text().splitlines():
        if not line.startswith(";"):
            actions = {task.dump_action(*action): action for action in legal(state)}
            if line not in actions:
                return False
            [(state, _)] = successors(state, actions[line])
    return GoalChecker(task)(state)
