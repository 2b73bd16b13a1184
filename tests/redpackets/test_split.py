import random
from statistics import mean

from hypothesis import given, settings
from hypothesis import strategies as st

from redpackets import split

seeded = settings(max_examples=300, derandomize=True, deadline=None)


@st.composite
def packets(draw):
    shares = draw(st.integers(1, 200))
    least, most = shares, shares * 20_000
    near_an_edge = st.integers(least, least + 5) | st.integers(most - 5, most)
    return draw(st.integers(least, most) | near_an_edge), shares, random.Random(draw(st.integers()))


@seeded
@given(packets())
def test_a_lucky_split_is_exact_and_within_bounds(packet):
    amounts = split.lucky(*packet)
    assert (sum(amounts), len(amounts)) == packet[:2]
    assert min(amounts) >= 1 and max(amounts) <= 20_000


@seeded
@given(packets())
def test_an_equal_split_is_exact_and_differs_by_at_most_a_fen(packet):
    amounts = split.equal(*packet)
    assert (sum(amounts), len(amounts)) == packet[:2]
    assert max(amounts) - min(amounts) <= 1


def is_fair(source):
    draws = [split.lucky(10_000, 10, source) for _ in range(20_000)]
    luckiest = [amounts.index(max(amounts)) for amounts in draws]
    return all(
        abs(luckiest.count(place) / len(draws) - 0.1) < 0.008
        and abs(mean(a[place] for a in draws) - 1000) < 20
        for place in range(10)
    )


def test_no_place_in_the_queue_is_luckier():
    assert is_fair(random.Random(1))


def test_without_the_shuffle_one_place_would_be():
    source = random.Random(1)
    source.shuffle = lambda amounts: None
    assert not is_fair(source)
