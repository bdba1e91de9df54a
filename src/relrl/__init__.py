"""Relational reinforcement learning: learn a short, readable policy on small worlds and run it on huge ones.

    import relrl

    policy = relrl.train(relrl.pddl("domain.pddl", "training")).policy
    print(policy)
    outcomes = relrl.solve(policy, relrl.pddl("domain.pddl", "testing"), plans="plans")

Each name is imported on first use, so that NumPy and Numba are loaded only for the work that needs them.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relrl.errors import InputError as InputError
    from relrl.induction.dataset import Dataset as Dataset
    from relrl.induction.estimators import TreeClassifier as TreeClassifier
    from relrl.induction.estimators import TreeRegressor as TreeRegressor
    from relrl.induction.experiment import Induction as Induction
    from relrl.induction.experiment import induce as induce
    from relrl.induction.experiment import read_dataset as read_dataset
    from relrl.induction.file import load_tree as load_tree
    from relrl.induction.tree import Tree as Tree
    from relrl.learners.learner import Evidence as Evidence
    from relrl.learners.learner import Learner as Learner
    from relrl.learners.learner import Progress as Progress
    from relrl.learners.learner import Task as Task
    from relrl.learners.learner import Training as Training
    from relrl.learners.training import TrainingError as TrainingError
    from relrl.learners.training import train as train
    from relrl.logic.signature import Signature as Signature
    from relrl.logic.terms import Term as Term
    from relrl.policy.agent import Agent as Agent
    from relrl.policy.agent import NoAction as NoAction
    from relrl.policy.evaluation import Evaluation as Evaluation
    from relrl.policy.evaluation import evaluate as evaluate
    from relrl.policy.explaining.explanation import Explanation as Explanation
    from relrl.policy.explaining.explanation import explain as explain
    from relrl.policy.file import load as load
    from relrl.policy.policy import Policy as Policy
    from relrl.policy.rollouts import Rollouts as Rollouts
    from relrl.policy.rollouts import rollouts as rollouts
    from relrl.policy.solving import Outcome as Outcome
    from relrl.policy.solving import solve as solve
    from relrl.policy.subroutines import subroutine as subroutine
    from relrl.studies.runner import Reproduction as Reproduction
    from relrl.studies.runner import reproduce as reproduce
    from relrl.worlds.blackbox.mixture import mixture as mixture
    from relrl.worlds.blackbox.wrapping import with_goal as with_goal
    from relrl.worlds.blocks import blocks as blocks
    from relrl.worlds.checking import Report as Report
    from relrl.worlds.checking import check as check
    from relrl.worlds.declaring import declare as declare
    from relrl.worlds.gym import to_gymnasium as to_gymnasium
    from relrl.worlds.gym.world import from_gymnasium as from_gymnasium
    from relrl.worlds.model import Model as Model
    from relrl.worlds.pddl import pddl as pddl
    from relrl.worlds.rddl import rddl as rddl
    from relrl.worlds.schemas.actions import action as action
    from relrl.worlds.schemas.actions import effect as effect
    from relrl.worlds.schemas.actions import one_of as one_of
    from relrl.worlds.schemas.world import model as model
    from relrl.worlds.simulator import Simulator as Simulator
    from relrl.worlds.world import IllegalActionError as IllegalActionError
    from relrl.worlds.world import Start as Start
    from relrl.worlds.world import Step as Step
    from relrl.worlds.world import World as World

    __version__: str

_MODULES = {
    "Agent": "policy.agent",
    "Dataset": "induction.dataset",
    "Evaluation": "policy.evaluation",
    "Evidence": "learners.learner",
    "Explanation": "policy.explaining.explanation",
    "IllegalActionError": "worlds.world",
    "Induction": "induction.experiment",
    "InputError": "errors",
    "Learner": "learners.learner",
    "Model": "worlds.model",
    "NoAction": "policy.agent",
    "Outcome": "policy.solving",
    "Policy": "policy.policy",
    "Progress": "learners.learner",
    "Report": "worlds.checking",
    "Reproduction": "studies.runner",
    "Rollouts": "policy.rollouts",
    "Signature": "logic.signature",
    "Simulator": "worlds.simulator",
    "Start": "worlds.world",
    "Step": "worlds.world",
    "Task": "learners.learner",
    "Term": "logic.terms",
    "Training": "learners.learner",
    "TrainingError": "learners.training",
    "Tree": "induction.tree",
    "TreeClassifier": "induction.estimators",
    "TreeRegressor": "induction.estimators",
    "World": "worlds.world",
    "action": "worlds.schemas.actions",
    "blocks": "worlds.blocks",
    "check": "worlds.checking",
    "declare": "worlds.declaring",
    "effect": "worlds.schemas.actions",
    "evaluate": "policy.evaluation",
    "explain": "policy.explaining.explanation",
    "from_gymnasium": "worlds.gym.world",
    "induce": "induction.experiment",
    "load": "policy.file",
    "load_tree": "induction.file",
    "mixture": "worlds.blackbox.mixture",
    "model": "worlds.schemas.world",
    "one_of": "worlds.schemas.actions",
    "pddl": "worlds.pddl",
    "rddl": "worlds.rddl",
    "read_dataset": "induction.experiment",
    "reproduce": "studies.runner",
    "rollouts": "policy.rollouts",
    "solve": "policy.solving",
    "subroutine": "policy.subroutines",
    "to_gymnasium": "worlds.gym",
    "train": "learners.training",
    "with_goal": "worlds.blackbox.wrapping",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name):
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version(__name__)
        if name not in _MODULES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        value = getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
        if not isinstance(value, type):
            # Only a user's calls pay for the check. Pickle must find the checked function here.
            value = importlib.import_module(f"{__name__}.arguments").checked(value)
            value = importlib.import_module(f"{__name__}.bulk").rarely_collecting()(value)
            value.__module__ = __name__
        globals()[name] = value
        return value

    def __dir__():
        return [*_MODULES, "__version__"]
