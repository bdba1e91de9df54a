"""A learner from a user's Python file, named as `my_learner.py:MyLearner`. This runs the file."""

from collections.abc import Mapping
from typing import Any

from relrl.errors import InputError
from relrl.learners.learner import Task, Training
from relrl.settings import configured
from relrl.worlds.blackbox.blame import blamed, place_of
from relrl.worlds.blackbox.loading import keyword_arguments, python_object


class OwnLearner:
    """The name is a class or a function that takes the settings. A fault in its code is reported at its line."""

    def __init__(self, name: str, settings: Mapping[str, Any]) -> None:
        maker = python_object(name)
        try:
            if hasattr(maker, "__struct_fields__"):
                self._learner = configured(maker, settings, f"the learner '{name}'")
            else:
                self._learner = callable(maker) and maker(**keyword_arguments(maker, name, settings, "--set"))
        except (Exception, SystemExit) as error:
            raise blamed(error) from error
        if not callable(getattr(self._learner, "learn", None)):
            raise InputError(f"'{name}' must be a class with a method learn(task), or a function that makes one.")
        self.takes: tuple[str, ...] = getattr(self._learner, "takes", ())

    def learn(self, task: Task) -> Training:
        try:
            training = self._learner.learn(task)
        except (Exception, SystemExit) as error:
            raise blamed(error, self._learner.learn) from error
        if not isinstance(training, Training):
            cause = f"learn(task) must return a relrl.Training, and not {type(training).__name__}."
            raise InputError(cause, place_of(self._learner.learn))
        return training
