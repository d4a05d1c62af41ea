"""Options as notebooks give them, and the one place where each is stated."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest
from typer.main import get_command

import l2sim
from l2sim.cli.main import app
from l2sim.jobs.study import COMMANDS


def test_numpy_and_pandas_values_are_plain_values(tmp_path):
    options = {"speakers": 1, "verify": False}
    plain = l2sim.testset(["thin"], "french,hindi", tmp_path / "a", strength=[0.5, 1], seed=1, **options)
    languages, options = (
        pd.Series(["french", "hindi", "french"]).unique(),
        {"speakers": np.int8(1), "verify": np.False_},
    )
    made = l2sim.testset(
        pd.Series(["thin"]), languages, tmp_path / "b", strength=np.array([0.5, 1]), seed=np.int64(1), **options
    )
    assert list(made.clips()) == list(plain.clips())
    assert (tmp_path / "a/run.json").read_text() == (tmp_path / "b/run.json").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": 1.5}, "seed must be a whole number, not 1.5"),
        ({"seed": None}, "seed must be a whole number"),
        ({"strength": np.array([1, 2])}, "strength must be a number"),
        ({"l1": np.array(["fr", "es"])}, "l1 must be one language"),
        ({"lines": ["thin", float("nan")]}, "Each item of lines must be text, not nan"),
        ({"lines": 3}, "lines must be a path"),
        ({"lexicon": {"thin": None}}, "The phones of 'thin' must be text"),
        ({"notation": "sampa"}, "Unknown notation"),
    ],
)
def test_a_value_of_the_wrong_kind_is_named(options, cause):
    with pytest.raises(l2sim.L2simError, match=cause):
        l2sim.accent(**{"lines": ["thin"], "l1": "french"} | options)


def test_samples_score_as_their_file_does(tmp_path):
    text = "Three red birds"
    audio = l2sim.say(text, tmp_path / "a.wav").audio.as_saved()
    pcm, expected = (audio.samples * 32768).astype(np.int16), l2sim.score(tmp_path / "a.wav", text).words
    for given in (audio, audio.samples, pcm, (np.column_stack([audio.samples] * 2).astype(float), 16_000)):
        assert l2sim.score(given, text).words == expected
    assert l2sim.score((audio.at_rate(44_100).samples, 44_100), text, tmp_path / "out").accuracy > 8
    assert "data:audio/mpeg" in (tmp_path / "out/report.html").read_text()
    for given in (np.zeros((2, 2, 2)), np.array([np.nan]), np.zeros(0), None):
        with pytest.raises(l2sim.L2simError):
            l2sim.score(given, text)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    l2sim.pronounce("a")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    l2sim.new_profile("polish", "~/own.toml")
    (tmp_path / "home/words.txt").write_text("map")
    result = l2sim.simulate("~/own.toml", "~/lesson", words="~/words.txt", channel="calibrated")
    assert l2sim.LessonResult.load("~/lesson") == result
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_and_the_call_have_the_same_defaults(name):
    command = get_command(app)
    for word in name.split():
        command = command.commands[word]
    parameters = inspect.signature(getattr(l2sim, COMMANDS[name][0])).parameters
    shared = [
        each for each in command.params if each.name in parameters and not each.required and each.name != "against"
    ]
    assert bool(shared) == (name != "list")
    for each in shared:
        default = parameters[each.name].default
        assert each.default == (",".join(default) if isinstance(default, tuple) else default)


def test_the_record_has_the_settings_and_no_path(tmp_path):
    l2sim.simulate("fr", tmp_path, words=["map"], channel=" Calibrated", max_turns="3")
    text = (tmp_path / "run.json").read_text()
    assert json.loads(text)["settings"].items() >= {"l1": "french", "max_turns": 3, "channel": "calibrated"}.items()
    assert tmp_path.name not in text
