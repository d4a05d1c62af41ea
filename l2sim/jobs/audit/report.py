"""The report of an audit."""

from pathlib import Path

from l2sim.evaluation.asr.rates import ALL
from l2sim.jobs.audit.result import AuditResult
from l2sim.reports.charts import line_chart, xy_chart
from l2sim.reports.matrix import confusion_matrix
from l2sim.reports.page import embed_clips, render

DETAILED_L1S = 12


def write_audit_report(result: AuditResult, path: Path) -> None:
    diagnoses = {(each.asr, each.l1): each for each in result.diagnoses}
    worst_first = sorted(result.results, key=lambda row: -row.wer)
    ranked = {total.asr: [row for row in worst_first if row.asr == total.asr] for total in result.overall}
    detailed = {asr: [ALL, *(row.l1 for row in rows[:DETAILED_L1S])] for asr, rows in ranked.items()}
    shown = [diagnoses[asr, l1] for asr in detailed for l1 in detailed[asr]]
    probe = result.probe
    render(
        __package__,
        "report.html",
        path,
        result=result,
        ranked=ranked,
        diagnoses=diagnoses,
        detailed=DETAILED_L1S,
        widest=max((row.wer_high for row in result.results), default=0) or 1,
        matrices={(each.asr, each.l1): confusion_matrix(each.confusions) for each in shown},
        calibrations={
            (each.asr, each.l1): xy_chart(
                "Subtokens in right words", "Whisper's probability", [point[:2] for point in each.belief.calibration]
            )
            for each in shown
            if each.belief
        },
        probe_chart=probe and line_chart("The substitute wins", "layer", probe.visible, [probe.floor], first_x=0),
        clips=embed_clips(path.parent, (example.audio for each in shown for example in each.examples if example.audio)),
    )
