"""The report of a comparison of strategies."""

from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

from l2sim.accents.languages import BASES
from l2sim.evaluation.effects import COMPARED, Difference
from l2sim.jobs.compare.result import Comparison
from l2sim.reports.charts import line_chart
from l2sim.reports.page import render

HARD_PHONES = 10


def _both_ways(result: Comparison) -> dict[tuple[str, ...], Difference]:
    table: dict[tuple[str, ...], Difference] = {}
    for each in result.differences:
        negated = replace(each, mean=-each.mean, low=-each.high, high=-each.low, d=-each.d)
        turned = replace(negated, strategy=each.against, against=each.strategy)
        table |= {(way.l1, way.strategy, way.against, way.skill, way.test): way for way in (each, turned)}
    return table


def write_comparison_report(result: Comparison, path: Path) -> None:
    pairs = _both_ways(result)

    def section(l1: str) -> dict:
        own = [row for row in result.results if row.l1 == l1]
        ranked = {test: sorted(own, key=attrgetter(f"{test}.mean"), reverse=True) for test in COMPARED}
        wrong = {row.strategy: [100 * (1 - value) for value in row.curve] for row in own}
        step = result.budget / (len(own[0].curve) - 1)
        return {
            "l1": l1,
            "basis": BASES[result.languages[l1]],
            "ranked": ranked,
            "reference": next((row.strategy for row in own if row.strategy == "repetition"), own[0].strategy),
            "steps": {
                test: [pairs[l1, upper.strategy, lower.strategy, "production", test] for upper, lower in pairwise(rows)]
                for test, rows in ranked.items()
            },
            "curves": [
                line_chart(name, "turns", values, list(wrong.values()), first_x=0, x_step=step)
                for name, values in wrong.items()
            ],
            "phones": sorted(own[0].by_phone, key=lambda phone: own[0].by_phone[phone][0])[:HARD_PHONES],
        }

    sections = [section(l1) for l1 in result.languages]
    render(__package__, "report.html", path, result=result, sections=sections, pairs=pairs, clips={})
