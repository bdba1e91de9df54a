"""Check a plan with plado, which shares no code with relrl."""

import argparse
from collections.abc import Callable
from pathlib import Path

from plado.parser import parse_and_normalize
from plado.semantics.applicable_actions_generator import ApplicableActionsGenerator
from plado.semantics.goal_checker import GoalChecker
from plado.semantics.successor_generator import SuccessorGenerator
from plado.semantics.task import State, Task

Action = tuple[int, tuple[int, ...]]


class InvalidPlanError(Exception):
    """A plan does not solve its problem."""


def plan_cost(domain: Path, problem: Path, plan: Path) -> float:
    """The cost of a valid plan: `total-cost` if the problem has a metric, or else its length."""
    parsed_domain, parsed_problem = parse_and_normalize(str(domain), str(problem))
    task = Task(parsed_domain, parsed_problem)
    actions = _read_plan(plan, task)
    is_legal, successors, state = _legality(task), SuccessorGenerator(task), task.initial_state
    for number, action in enumerate(actions, 1):
        if not is_legal(state, action):
            raise InvalidPlanError(f"{plan}: step {number}, {task.dump_action(*action)}, is not legal.")
        [(state, _)] = successors(state, action)
    if not _goal_test(task)(state):
        raise InvalidPlanError(f"{plan}: the goal is not reached.")
    if not parsed_problem.metric:
        return len(actions)
    return float(state.fluents[[function.name for function in task.functions].index("total-cost")][()])


def _read_plan(plan: Path, task: Task) -> list[Action]:
    schemas = {(schema.name, schema.parameters): index for index, schema in enumerate(task.actions)}
    objects = {name: index for index, name in enumerate(task.objects)}

    def read(step: str) -> Action:
        try:
            name, *args = step.removeprefix("(").removesuffix(")").split()
            return schemas[name, len(args)], tuple(objects[arg] for arg in args)
        except (KeyError, ValueError):
            raise InvalidPlanError(f"{plan}: {step} is not an action of the problem.") from None

    lines = (line.partition(";")[0].strip() for line in plan.read_text().lower().splitlines())
    return [read(line) for line in lines if line]


def _legality(task: Task) -> Callable[[State, Action], bool]:
    """Tests the one precondition, into which plado compiles the types. Listing all legal actions is far slower."""
    if task.derived_predicates:
        legal = ApplicableActionsGenerator(task)
        return lambda state, action: action in legal(state)
    return lambda state, action: task.actions[action[0]].precondition.evaluate(action[1], _with_statics(task, state))


def _goal_test(task: Task) -> Callable[[State], bool]:
    """A ground goal is looked up, rather than posed as a join of thousands of atoms."""
    if task.derived_predicates or task.goal.condition.get_variables():
        return GoalChecker(task)
    return lambda state: task.goal.condition.evaluate((), _with_statics(task, state))


def _with_statics(task: Task, state: State) -> State:
    whole = State(0, 0)
    whole.atoms, whole.fluents = [*state.atoms, *task.static_facts], state.fluents
    return whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("domain", "problem", "plan"):
        parser.add_argument(name, type=Path)
    try:
        print(f"Valid, at a cost of {plan_cost(**vars(parser.parse_args())):g}.")
    except InvalidPlanError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
