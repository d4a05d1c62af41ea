"""The `compare`, `check-strategy` and `run` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from l2sim.cli.options import (
    GATE_FAILED,
    Json,
    L1s,
    Lexicon,
    Out,
    Overwrite,
    Scheduler,
    Seed,
    Words,
    Workers,
    print_json,
)
from l2sim.runtime.errors import InputError
from l2sim.runtime.progress import note


def compare(
    l1: L1s,
    out: Out,
    strategies: Annotated[str, Option(help="Names from `l2sim list` or module:object, with commas between.")] = "all",
    learners: Annotated[int, Option(help="Learners of each L1.")] = 200,
    words: Words = None,
    transfer_words: Annotated[Path | None, Option(help="Tested but never taught.", show_default="20 others")] = None,
    budget: Annotated[int, Option(help="Each learner's turns.")] = 120,
    delay: Annotated[float, Option(help="Days from the last turn to the delayed test.")] = 7,
    channel: Annotated[str, Option(help="calibrated, or the far slower acoustic.")] = "calibrated",
    sensitivity: Annotated[bool, Option(help="Check the rankings under other assumptions.")] = True,
    lexicon: Lexicon = None,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Compare teaching strategies on the same simulated learners.

    Example: l2sim compare --l1 japanese --strategies recast,prompt --out runs/feedback
    """
    arguments = {name: value for name, value in locals().items() if name != "json"}
    from l2sim.api.compare import compare

    for row in compare(**arguments, progress=True).results:
        if json:
            print_json(asdict(row))
        else:
            tests = (
                f"{name} {getattr(row, name).mean:.3f}" for name in ("pretest", "immediate", "delayed", "transfer")
            )
            print(f"{row.l1:<11} {row.strategy:<17}", *tests, sep="  ")
    note(f"These are a model's predictions. Open {out / 'report.html'}")


def check_strategy(strategy: Annotated[str, Argument(help="module:object")]) -> None:
    """Try your own strategy on small lessons, and say what is wrong with it.

    Example: l2sim check-strategy my_teaching:Drill
    """
    from l2sim.api.strategies import check_strategy

    if faults := check_strategy(strategy):
        raise InputError(faults[0])
    print(f"{strategy} keeps the rules.")


def run(study: Annotated[Path, Argument(metavar="STUDY.toml")], overwrite: Overwrite = False) -> None:
    """Run the commands in a study file. A step with no `out` prints its results as JSON.

    Example: l2sim run experiments/studies/strategies.toml
    """
    from pydantic_core import to_jsonable_python

    from l2sim.api.study import Step, run
    from l2sim.corpus.clips import Failure

    def results(step: Step) -> list:
        return step.result if isinstance(step.result, list) else [step.result]

    def show(step: Step) -> None:
        for result in [] if step.out else results(step):
            if step.command != "say":
                print_json(to_jsonable_python(result))
        for gate in getattr(step.result, "failed_gates", []):
            note(f"Gate failed: {gate}")
        note(f"Finished {step.command}{f': {step.out}' if step.out else ''}")

    every = [result for step in run(study, overwrite=overwrite, each=show, progress=True) for result in results(step)]
    has_errors = any(isinstance(result, Failure) or getattr(result, "errors", None) for result in every)
    raise Exit(GATE_FAILED if any(getattr(result, "failed_gates", None) for result in every) else has_errors)
