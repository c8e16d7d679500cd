import datetime as dt
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from domain.goals import Goal, Seller, goals_by_seller

SEP = dt.date(2025, 9, 1)
CODES = st.sampled_from("1234")


@given(
    st.dictionaries(st.sampled_from(["ANA", "DAVI", "EVA"]), st.tuples(st.none() | CODES, st.integers(1, 999))),
    st.dictionaries(CODES, st.sampled_from([None, "Ana", "ana", "Daví"])),
)
def test_one_sheet_of_goals_keeps_its_total_whoever_the_sellers_are(stated, register):
    goals = [Goal(SEP, code, name, Decimal(value), "META") for name, (code, value) in stated.items()]
    given_to = goals_by_seller(goals, [Seller(*seller) for seller in register.items()])
    assert sum(given_to.values()) == sum(value for _, value in stated.values())
    codes = [seller.code for _, seller in given_to if seller.code]
    assert len(codes) == len(set(codes))


def test_a_code_that_no_seller_has_is_not_given_to_a_namesake():
    goals = [Goal(SEP, "99", "ANA", Decimal(5), "META")]
    assert goals_by_seller(goals, [Seller("1", "Ana")]) == {(SEP, Seller("99", "ANA")): 5}
