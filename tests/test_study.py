import inspect
import shutil
from pathlib import Path

import pytest

import l2sim
from l2sim.api.study import COMMANDS, _checked_keys, _read_steps

STUDIES = Path(__file__).parent.parent / "experiments" / "studies"
FIRST_STEP = '[[step]]\ncommand = "simulate"\nl1 = "french"\nchannel = "calibrated"\nout = "first"\n'


@pytest.mark.parametrize("path", sorted(STUDIES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_example_studies_are_valid(path):
    assert list(_read_steps(path))


def test_a_study_runs_from_its_own_folder(cli, tmp_path):
    shutil.copy(STUDIES / "strategies.toml", tmp_path)
    with (tmp_path / "strategies.toml").open("a") as file:
        file.write('[[step]]\nCommand = "accent"\nlines = ["thin"]\nL1 = "fr"\nmethod = "kb2"\nstrength = "1.5"\n')
        file.write('[[step]]\ncommand = "profile new"\nl1 = "tiny"\ninventory = "p a"\n')
    result = cli("run", tmp_path / "strategies.toml")
    assert result.returncode == 0, result.stderr
    assert '"realized": "s"' in result.stdout and '"inventory": "p a"' in result.stdout
    assert l2sim.Comparison.load(tmp_path / "runs/feedback").delay == 14


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (
            'command = "compare"\nl1 = "fr"\nout = "x"\nlearnrs = 3',
            "step 2: Unknown key 'learnrs'. Did you mean 'learners'",
        ),
        ('command = "compare"\nl1 = "fr"\nout = "x"\nlearners = "many"', "the key 'learners' cannot be 'many'"),
        ('command = "compare"\nl1 = "fr"', "the key 'out' is missing"),
        ('command = "compair"', "Did you mean 'compare'\\?$"),
        ('comand = "compare"', "it has comand"),
        ("command = compare", "line 7"),
    ],
)
def test_a_typo_is_named_before_anything_runs(tmp_path, step, cause):
    (tmp_path / "study.toml").write_text(f"{FIRST_STEP}[[step]]\n{step}\n")
    with pytest.raises(l2sim.L2simError, match=cause):
        l2sim.run(tmp_path / "study.toml")
    assert not (tmp_path / "first").exists()


def test_a_step_that_fails_keeps_the_earlier_ones(tmp_path):
    (tmp_path / "study.toml").write_text(f'{FIRST_STEP}[[step]]\ncommand = "compare"\nl1 = "frnch"\nout = "x"\n')
    with pytest.raises(l2sim.L2simError, match="step 2: Unknown L1"):
        l2sim.run(tmp_path / "study.toml")
    assert len(l2sim.LessonResult.load(tmp_path / "first").items) == 20


@pytest.mark.parametrize("command", COMMANDS)
def test_any_commands_keys_can_be_checked(command):
    for call in (getattr(l2sim, name) for name in COMMANDS[command]):
        keys = [name for name, each in inspect.signature(call).parameters.items() if each.default is each.empty]
        _checked_keys(call, dict.fromkeys(keys, "text"))
        with pytest.raises(l2sim.L2simError, match="Unknown key"):
            _checked_keys(call, {"typo": 1})
