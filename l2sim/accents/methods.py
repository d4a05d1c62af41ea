"""The accent methods, by name."""

from pathlib import Path
from typing import TYPE_CHECKING

from l2sim.runtime.files import StrPath
from l2sim.runtime.plugins import Plugin

if TYPE_CHECKING:
    from l2sim.accents.options import Method
    from l2sim.accents.profile import Profile
    from l2sim.accents.speaker import Speaker

METHODS = {
    "fitted": "Partial errors at the profile's rates, by context, with each sound shaded and timed",
    "kb1": "Each missing phone becomes the L1 phone that shares the most binary features",
    "kb2": "Each missing phone becomes the nearest L1 phone in place, manner and voicing",
    "dd1": "The English spelling is read by the L1's own rules",
    "dd2": "Each missing phone becomes what the recogniser hears for it in dd1 speech",
}


def load_method(name: str, profile: "Profile", folder: Path = Path()) -> "Method":
    """A built-in method, or a user's `Similarity` as `module:object`."""
    from l2sim.accents import fitted, l1_reading, similarity

    match name:
        case "fitted":
            return fitted.FittedModel(profile)
        case "dd1":
            return l1_reading.L1Reading(profile)
        case "dd2":
            from l2sim.accents.confusions import confusion_replacements

            return similarity.TableMethod(confusion_replacements(profile, folder))
        case "kb1":
            measure: similarity.Similarity = similarity.SharedFeatures()
        case "kb2":
            measure = similarity.ChartDistance()
        case Plugin():
            measure = name.load(similarity.Similarity)
    return similarity.TableMethod(similarity.nearest_replacements(profile, measure))


def draw_speaker(l1: "StrPath | Profile", method: str, strength: float, seed: int, folder: Path = Path()) -> "Speaker":
    from l2sim.accents.languages import load_profile
    from l2sim.accents.speaker import Speaker

    profile = load_profile(l1)
    return Speaker(profile, load_method(method, profile, folder), strength, seed)
