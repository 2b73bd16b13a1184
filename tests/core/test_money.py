import pytest
from django.core.exceptions import ValidationError

from readingsite.core.money import parse_yuan, price, yuan


@pytest.mark.parametrize("typed", ["12.3", "12.30", " ¥12.30 ", "￥１２．３", "12。3元", "12.300"])
def test_an_amount_may_be_typed_as_people_type_it(typed):
    assert parse_yuan(typed) == 1230


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "1,28",
        "0,280",
        "1,2800",
        "1.280,00",
        "1 280",
        "1,000,000,000",
        "①",
        "12.305",
        "-1",
        "1e3",
        "Infinity",
        "1234567890",
        "1²",
    ],
)
def test_anything_ambiguous_is_refused(typed):
    with pytest.raises(ValidationError, match=r"like 12\.30"):
        parse_yuan(typed)


@pytest.mark.parametrize("typed", ["¥1,280.00", "1,280", "￥１，２８０。００", "\u202a¥\u00a01,280.00\u202c"])
def test_thousands_may_be_grouped(typed):
    assert parse_yuan(typed) == 128_000


@pytest.mark.parametrize("fen", [1, 99_999, 100_000, 123_456_789, 99_999_999_999])
def test_an_amount_is_taken_as_the_pages_print_it(fen):
    assert parse_yuan(price(fen)) == fen


def test_fen_are_shown_as_yuan():
    assert [yuan(0), yuan(5), yuan(123_400), price(123_400)] == ["0.00", "0.05", "1234.00", "¥1,234.00"]
