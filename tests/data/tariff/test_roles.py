import numpy as np
import pandas as pd
import pytest

import stepmeans
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.tariff.roles import Roles, guess_roles, outcome_columns
from stepmeans.files.read.frames import read_frame
from tests.located import located_policies

COUNTS, YEARS, AMOUNTS = [0, 1, 0, 2, 0, 0], [1, 0.5, 0.2, 1, 0.7, 1], [0, 900.5, 0, 4100, 0, 0]
OTHER = [3.5, 4.1, 5.2, 4.4, 3.9, 5.0]


def table_of(**columns):
    return read_frame(pd.DataFrame(columns), ImportChoices())


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"Exposure": YEARS, "ClaimNb": COUNTS}, Roles("Exposure", "ClaimNb")),
        (
            {"exposure": YEARS, "clm": np.sign(COUNTS), "numclaims": COUNTS, "claimcst0": AMOUNTS},
            Roles("exposure", "numclaims", "claimcst0"),
        ),
        (
            {"expo": YEARS, "nclaims": COUNTS, "amount": AMOUNTS, "lat": OTHER, "long": OTHER},
            Roles("expo", "nclaims", "amount", None, ("long", "lat")),
        ),
        ({"exposure": YEARS, "claims": AMOUNTS, "GWP": OTHER}, Roles("exposure", None, "claims", "GWP")),
        ({"exposure": YEARS, "prior_claims": COUNTS, "amount": OTHER, "lat": OTHER}, Roles("exposure")),
        ({"claims": COUNTS, "premium": OTHER}, Roles()),
    ],
)
def test_roles_are_guessed_from_whole_names_and_only_beside_an_exposure(columns, roles):
    assert guess_roles(table_of(**columns), Roles()) == roles


def test_a_given_role_stands_and_lets_the_others_be_guessed():
    table = table_of(years=YEARS, claims=COUNTS, count=COUNTS)
    assert guess_roles(table, Roles("years")) == Roles("years", "claims")
    assert guess_roles(table, Roles("years", "count")).claims == "count"


def test_a_column_with_a_value_only_where_there_are_claims_is_an_outcome():
    table = table_of(exposure=YEARS, claims=COUNTS, reserve=AMOUNTS, power=OTHER)
    assert outcome_columns(table, Roles("exposure", "claims")) == ["exposure", "claims", "reserve"]


def test_outcomes_are_no_default_features_and_a_guess_changes_no_fit_with_given_features():
    policies = located_policies(rows=400)
    result = stepmeans.fit(policies, 3)
    assert set(result.features.index).isdisjoint({"exposure", "claims", "claim_amount", "premium"})
    assert result.recipe.row_weight is None
    unnamed = policies.rename(columns={"exposure": "other"})
    one, other = (stepmeans.fit(data, 3, features=["age", "claims"]) for data in (policies, unnamed))
    assert one.labels.equals(other.labels)
