"""The options of `score`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from l2sim.jobs import options
from l2sim.jobs.options import unrecorded
from l2sim.runtime.settings import OutputSettings, string


@dataclass(kw_only=True)
class ScoreSettings(OutputSettings):
    lexicon: options.OwnLexicon = None
    notation: options.Notation = "ipa"
    device: options.Device = "cpu"


@dataclass
class ScoreOneSettings(ScoreSettings):
    audio: Annotated[Any, unrecorded(options.audio, "One recording.")]
    text: Annotated[str, unrecorded(string, "What the one recording should say.")]
    out: options.OptionalOut = None
    _: KW_ONLY
    phones: Annotated[
        str, unrecorded(string, "Its phones, with | between words.", shown_default="the dictionary's")
    ] = ""


@dataclass
class ScoreManifestSettings(ScoreSettings):
    manifest: options.Manifest
    out: options.OptionalOut = None
    _: KW_ONLY
    workers: options.Workers = None
    each: options.Each = None
