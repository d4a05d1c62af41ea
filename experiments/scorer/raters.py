"""Agreement among speechocean762's five raters, with our scorer as a sixth that never heard the speaker.

python -m experiments.scorer.raters DATA CACHE RECOGNIZER_CACHE

It trains one small scorer for each fold of speakers, so it does a little worse than the shipped ensemble.
"""

from pathlib import Path
from statistics import mean

import typer

import l2sim
from experiments.scorer import corpus, train
from experiments.scorer.evaluate import cached_scores
from experiments.scorer.network import Ensemble
from l2sim.corpus.tables import read_table, write_csv
from l2sim.runtime.workers import ordered_map


def main(data: Path, cache: Path, recognizer_cache: Path, epochs: int = 4) -> None:
    examples, table = train.cached_examples(data, cache, recognizer_cache), data / "speechocean762/raters.tsv"
    columns = ["id", "rater", *corpus.SENTENCE_LABELS]
    rows = [[row[name] for name in columns] for row in read_table(table, columns)]
    folds = range(corpus.FOLDS)
    networks = list(
        ordered_map(
            lambda fold: train.train_one([each for each in examples if each.fold != fold], epochs, fold, "cpu"), folds
        )
    )
    for fold, network in zip(folds, networks, strict=True):
        train.export(Ensemble([network]), examples[0], cache / "fold.onnx")
        own = [each for each in corpus.recordings(data, "train") if corpus.fold_of(each) == fold]
        scores = cached_scores(own, cache / "train", cache / "fold.onnx")
        rows += [[each.id, "l2sim", each.accuracy, each.fluency, each.prosody, each.total] for each in scores]
    write_csv(cache / "six.csv", [columns, *rows])
    for five, six in zip(*(l2sim.agreement(path, scale="0-10") for path in (table, cache / "six.csv")), strict=True):
        human, ours = ([pair.alpha for pair in six.pairs if ("l2sim" in pair.raters) == kind] for kind in (False, True))
        print(
            f"{five.measure}: alpha {five.alpha} of five, {six.alpha} of six; by pair {mean(human):.3f} among people,",
            f"{mean(ours):.3f} with ours; severity {six.severity}; {len(five.needs_third_rater)} need a third rater",
        )


if __name__ == "__main__":
    typer.run(main)
