import pytest
from django.core.exceptions import ValidationError

from readingsite.core.money import parse_yuan, price, yuan


@pytest.mark.parametrize("typed", ["12.3", "12.30", " ¥12.30 ", "￥１２．３", "12。3元", "12.300"])
def test_an_amount_may_be_typed_as_people_type_it(typed):
    assert parse_yuan(typed) == 1230


@pytest.mark.parametrize("typed", ["", "1,230", "12.305", "-1", "1e3", "Infinity", "1234567890", "1²"])
def test_anything_ambiguous_is_refused(typed):
    with pytest.raises(ValidationError, match=r"like 12\.30"):
        parse_yuan(typed)


def test_fen_are_shown_as_yuan():
    assert [yuan(0), yuan(5), yuan(123_400), price(123_400)] == ["0.00", "0.05", "1234.00", "¥1,234.00"]
