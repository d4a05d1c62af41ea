import shutil
from pathlib import Path

import pytest

import l2sim
from l2sim.jobs.study import COMMANDS, _read_steps
from l2sim.jobs.tools.settings import StudySettings

STUDIES = Path(__file__).parent.parent / "experiments" / "studies"
FIRST_STEP = '[[step]]\ncommand = "simulate"\nl1 = "french"\nchannel = "calibrated"\nout = "first"\n'


@pytest.mark.parametrize("path", sorted(STUDIES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_example_studies_are_valid(path):
    assert list(_read_steps(StudySettings(path)))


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
        ('command = "compare"\nl1 = "fr"\nout = "x"\nlearners = "many"', "learners must be a whole number, not 'many'"),
        ('command = "compare"\nl1 = "fr"\nout = "x"\nlearners = 1', "learners must be between 2"),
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
def test_any_commands_keys_are_checked(command, tmp_path):
    (tmp_path / "study.toml").write_text(f'command = "{command}"\ntypo = 1')
    with pytest.raises(l2sim.L2simError, match="Unknown key 'typo'"):
        l2sim.run(tmp_path / "study.toml")


STRATEGY = """
import os, l2sim
class Own:
    def act(self, progress):
        assert os.getcwd() == {working!r}
        return l2sim.Action(progress.planned, attempt={attempt})
"""


def test_each_study_has_its_own_files_and_plug_ins_and_the_working_folder_stays(tmp_path):
    for name, attempt in (("first", True), ("second", False)):
        (folder := tmp_path / name).mkdir()
        (folder / "study_strategy.py").write_text(STRATEGY.format(working=str(Path.cwd()), attempt=attempt))
        (folder / "words.txt").write_text(name)
        (folder / "m.csv").write_text("id,audio,text\na,a.wav,one word\n")
        (folder / "said.txt").write_text("a one bird\n")
        l2sim.new_profile("polish", folder / "own.toml")
        steps = FIRST_STEP.replace('"french"', '"own.toml"\nwords = "words.txt"\nstrategy = "study_strategy:Own"')
        steps += '[[step]]\ncommand = "audit"\nmanifest = "m.csv"\nasr = "said.txt"\nout = "audit"'
        (folder / "study.toml").write_text(steps)
        lesson, audit = l2sim.run(folder / "study.toml")
        assert (lesson.out, lesson.result.l1, lesson.result.items[0].text) == (folder / "first", "polish", name)
        assert (lesson.result.turns[0].score is not None) == attempt
        assert (audit.result.results[0].asr, audit.result.results[0].wer) == ("said.txt", 0.5)
