import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from demur.stats.estimates import rate, rates
from demur.stats.grouping import grouped


@given(st.lists(st.tuples(st.sampled_from(["", "a", "B", "é"]), st.integers(-3, 3), st.booleans())))
def test_groups_are_those_of_a_plain_loop(table):
    texts, numbers = (
        np.array([row[0] for row in table], object),
        np.array([row[1] for row in table]),
    )
    rows, expected = np.flatnonzero([row[2] for row in table]), {}
    for row in rows.tolist():
        expected.setdefault(table[row][:2], []).append(row)
    found = [(key, part.tolist()) for key, part in grouped(rows, texts, numbers)]
    assert found == sorted(expected.items())


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5)), max_size=30))
def test_several_rates_at_once_are_each_rate_alone(units):
    outcome, clusters = np.array(units, np.int64).reshape(-1, 2).T
    together = rates(outcome == np.arange(3)[:, None], clusters, "None.")
    assert together == [rate(outcome == each, clusters, "None.") for each in range(3)]
