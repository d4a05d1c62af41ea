from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import l2sim
from l2sim.evaluation.agreement import alpha
from l2sim.jobs.tools.settings import LEVELS


def alpha_by_definition(units, level):
    values = [value for unit in units for value in unit]

    def gap(first, second):
        if level == "ordinal":
            between = sum(min(first, second) <= value <= max(first, second) for value in values)
            return (between - (values.count(first) + values.count(second)) / 2) ** 2
        return (first - second) ** 2 if level == "interval" else first != second

    observed = sum(sum(gap(*pair) for pair in permutations(unit, 2)) / (len(unit) - 1) for unit in units)
    expected = sum(gap(*pair) for pair in permutations(values, 2)) / (len(values) - 1)
    return 1 - observed / expected if expected else None


@given(st.lists(st.lists(st.integers(1, 5), min_size=2, max_size=4), min_size=1, max_size=6), st.sampled_from(LEVELS))
def test_alpha_equals_its_definition(units, level):
    assert alpha(units, level) == pytest.approx(alpha_by_definition(units, level), abs=1e-4)


@pytest.mark.parametrize(
    "table",
    [
        "id,rater,score,remarks\n007,ann,5,fine\n007,bo,2\n7,Ann,4\n7,bo,2\n8,bo,1\n8,cy,1.5\n9,cy,3\n",
        "\ufeffRatings\r\n\r\nID; Ann ;Bo;Cy\r\n007;5;2;\r\n7;4;2;NA\r\n;;;\r\n8;;1;1,5\r\n9;;;3\r\n",
    ],
)
def test_long_and_wide_tables_give_severity_and_hans_rule(tmp_path, table):
    (tmp_path / "t.csv").write_text(table, newline="")
    [result] = l2sim.agreement(tmp_path / "t.csv")
    assert (result.items, result.needs_third_rater) == (3, ["007"])
    # Cy gave the lowest scores, but only because of the items drawn.
    assert result.severity == pytest.approx({"ann": -1.5, "bo": 1, "cy": 0.5})
    assert [(pair.raters, pair.items) for pair in result.pairs] == [(("ann", "bo"), 2), (("bo", "cy"), 1)]
    assert l2sim.agreement(tmp_path / "t.csv", scale="0-10")[0].needs_third_rater == []


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,x,7\na,y,2", "row 2: 7 is outside the scale 1-5"),
        ("a,x,good\na,y,2", "row 2: score is 'good'"),
        ("a,x,1\na,x,2", "row 3: rater 'x' already gave"),
        ("a,x,1\nb,y,2", "no item has two ratings"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, rows, cause):
    (tmp_path / "t.csv").write_text(f"id,rater,score\n{rows}\n")
    with pytest.raises(l2sim.L2simError, match=cause):
        l2sim.agreement(tmp_path / "t.csv")
