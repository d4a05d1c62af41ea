"""Simulate how people learn to pronounce English. Each command is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from l2sim.agents.messages import Action as Action
    from l2sim.agents.progress import Progress as Progress
    from l2sim.api.accent import accent as accent
    from l2sim.api.agreement import agreement as agreement
    from l2sim.api.audit import audit as audit
    from l2sim.api.catalogue import catalogue as catalogue
    from l2sim.api.compare import compare as compare
    from l2sim.api.distance import distance as distance
    from l2sim.api.distance import distances as distances
    from l2sim.api.feedback import feedback as feedback
    from l2sim.api.fetch import fetch as fetch
    from l2sim.api.levels import levels as levels
    from l2sim.api.profiles import check_profile as check_profile
    from l2sim.api.profiles import fit_profile as fit_profile
    from l2sim.api.profiles import new_profile as new_profile
    from l2sim.api.pronounce import pronounce as pronounce
    from l2sim.api.say import say as say
    from l2sim.api.score import score as score
    from l2sim.api.score import score_manifest as score_manifest
    from l2sim.api.simulate import simulate as simulate
    from l2sim.api.strategies import check_strategy as check_strategy
    from l2sim.api.study import run as run
    from l2sim.api.testset import testset as testset
    from l2sim.api.train_grader import train_grader as train_grader
    from l2sim.assessment.scores import Score as Score
    from l2sim.corpus.clips import Failure as Failure
    from l2sim.evaluation.audit.result import AuditResult as AuditResult
    from l2sim.evaluation.feedback_result import Feedback as Feedback
    from l2sim.evaluation.lesson_result import LessonResult as LessonResult
    from l2sim.evaluation.study import Comparison as Comparison
    from l2sim.evaluation.testset_result import AccentedSet as AccentedSet
    from l2sim.runtime.errors import L2simError as L2simError
    from l2sim.simulator.environment import TeachingEnv as TeachingEnv
    from l2sim.speech.audio import Audio as Audio

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "Action": "agents.messages",
    "Progress": "agents.progress",
    "accent": "api.accent",
    "agreement": "api.agreement",
    "audit": "api.audit",
    "catalogue": "api.catalogue",
    "compare": "api.compare",
    "distance": "api.distance",
    "distances": "api.distance",
    "feedback": "api.feedback",
    "fetch": "api.fetch",
    "levels": "api.levels",
    "check_profile": "api.profiles",
    "fit_profile": "api.profiles",
    "new_profile": "api.profiles",
    "pronounce": "api.pronounce",
    "say": "api.say",
    "score": "api.score",
    "score_manifest": "api.score",
    "simulate": "api.simulate",
    "check_strategy": "api.strategies",
    "run": "api.study",
    "testset": "api.testset",
    "train_grader": "api.train_grader",
    "Score": "assessment.scores",
    "Failure": "corpus.clips",
    "AuditResult": "evaluation.audit.result",
    "Feedback": "evaluation.feedback_result",
    "LessonResult": "evaluation.lesson_result",
    "Comparison": "evaluation.study",
    "AccentedSet": "evaluation.testset_result",
    "L2simError": "runtime.errors",
    "TeachingEnv": "simulator.environment",
    "Audio": "speech.audio",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'l2sim' has no attribute {name!r}")
    return getattr(import_module(f"l2sim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
