"""Aycinena's experiments, finished: does hierarchy help, beyond three blocks? docs/aycinena.md has the answer."""

from relrl.studies.aycinena.plan import jobs
from relrl.studies.aycinena.report import report
from relrl.studies.aycinena.runs import run

__all__ = ["jobs", "report", "run"]
