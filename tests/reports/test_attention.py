"""The attention map, and reading through, skimming and leaving early."""

import pytest
import time_machine

from articles.reading.parts import ALL, to_mask
from readingsite.reports.attention_map import cut
from readingsite.reports.pruning import prune
from readingsite.reports.reading_report import article_report, site_report
from readingsite.reports.updating import update_reports
from tests.reports.scene import MARCH, at, close, everything, figures, first, read, rows
from tests.support import make

# 700 words, so a minute for the fastest reader, with a heading at the half.
BODY = f"{'tea ' * 349}leaf\n\n## Water <b>&lt;i&gt;</b>\n\n{'pot ' * 348}"


@pytest.fixture(autouse=True)
def clock(db):
    with time_machine.travel(at(10, 9)) as moved:
        yield moved


@pytest.mark.parametrize(
    "seconds, fields, manner",
    [
        (48, {"parts": first(16)}, "Read through"),
        (47, {"parts": first(16)}, "Left early"),
        (600, {"parts": first(15), "depth": 89}, "Left early"),
        (600, {"parts": first(15), "depth": 90}, "Skimmed"),
        (5, {"parts": 0, "depth": 100}, "Skimmed"),
        (5, {"parts": ALL}, "Skimmed"),
        (0, {"parts": 0, "depth": 100}, "Left early"),
        (24, {"parts": ALL, "least_seconds": 30}, "Read through"),  # The text has grown since.
        (600, {"depth": 100}, "Unmeasured"),
        (600, {"client_reported": True}, "Unmeasured"),
    ],
)
def test_each_reading_is_judged_one_way(seconds, fields, manner):
    article = make.article(body=BODY)
    read(article, 10, seconds, **{"least_seconds": 60} | fields)
    table = rows(article_report(article, MARCH), "manners")
    assert [name for name, row in table.items() if row[4]] == [manner]


@pytest.fixture
def article(clock):
    article = make.article(title="Tea", body=BODY)
    reward = make.packet(article=article)
    read(article, 10, 90, parts=ALL, hour=8)
    read(article, 10, 90, parts=ALL, clicks=2)
    read(article, 10, 20, parts=first(10))
    read(article, 10, 20, parts=to_mask([0, 19]))
    read(article, 10, 20)
    close(reward, 10, hour=18)
    read(article, 10, 9, parts=first(1), hour=19)
    return article


def test_rewarded_reading_is_apart_and_the_map_is_beside_the_text(article, admin_client):
    page = admin_client.get(f"/admin/reports/articles/{article.pk}/")
    assert "Each visit is judged alone" in page.text and "Stopped here" in page.text
    report = page.context["report"]
    assert {name: row[::2] for name, row in rows(report, "manners").items()} == {
        "Read through": [1, 1, 2],
        "Skimmed": [1, 0, 1],
        "Left early": [1, 1, 2],
        "Unmeasured": [None, None, 1],
        "Clicks on outward links": [2, 0, 2],
    }
    assert figures(report)["Read through"] == "40.0%" and "Completed" not in page.text
    shown = report.attention_map
    assert [part.read for part in shown] == [100, *[60] * 9, *[40] * 9, 60]
    assert {number: part.left for number, part in enumerate(shown) if part.left} == {0: 20, 9: 20, 19: 60}
    assert shown[9].lines[-1][1].endswith("leaf") and shown[10].lines[0] == (True, "Water <i>")
    assert "<b>Water &lt;i&gt;</b>" in page.text
    assert rows(report, "map")["45–50%"][1:] == [60, 20, 2, 1, 1, 0]


def test_articles_rank_by_reading_through_and_a_hosts_page_is_mapped_by_position(article):
    busy, elsewhere = (
        make.article(title="Busy"),
        make.article(title="Host", external_url="https://a.example/"),
    )
    for _ in range(9):
        read(busy, 10, 5)
    read(elsewhere, 10, 60, parts=ALL, host="blog")
    table = site_report(MARCH).downloads["articles"]
    assert [[cell[0] for cell in row[:5]] for row in table.shown] == [
        ["Tea", "2", "40.0%", "6", "1"],
        ["Host", "1", "100.0%", "1", "0"],
        ["Busy", "–", "–", "9", "9"],
    ]
    assert {(part.read, len(part.lines)) for part in article_report(elsewhere, MARCH).attention_map} == {
        (100, 0)
    }


def test_pruning_keeps_it_all_and_a_page_reads_no_reading(article, clock, django_assert_max_num_queries):
    update_reports()
    with django_assert_max_num_queries(20) as queries:
        before = [everything(site_report(MARCH)), everything(article_report(article, MARCH))]
    assert not [query for query in queries if "articles_reading" in query["sql"]]
    clock.move_to(at(31))
    assert prune(keep_days=7).readings == 6
    assert [everything(site_report(MARCH)), everything(article_report(article, MARCH))] == before


@pytest.mark.parametrize("body", ["One.", "茶" * 400, "word " * 7 + "\n\n![a](/a.png)\n\n# End", "---", BODY])
def test_cutting_loses_no_word(body):
    letters = "".join(block.text for part in cut(body) for block in part).replace(" ", "")
    wanted = {"---": "", BODY: f"{'tea' * 349}leafWater<i>{'pot' * 348}"}.get(body, "word" * 7 + "End")
    assert len(cut(body)) == 20 and letters in (body, wanted)


def test_parts_are_equal_in_reading_time_whatever_the_language():
    # Half a minute of each.
    pieces = cut(f"{'tea ' * 350}\n\n{'茶' * 600}")
    assert [part[0].text for part in pieces[10:]] == ["茶" * 60] * 10
    assert all(34 <= len(part[0].text.split()) <= 36 for part in pieces[:10])


def first_lines(body):
    article = make.article(body=body)
    read(article, 10, 90, parts=ALL)
    return [part.lines[0][1] for part in article_report(article, MARCH).attention_map]


@pytest.mark.parametrize("sentence", ["Warm the pot, e.g. with water. ", "他说：“先温壶，再放茶叶。”"])
def test_a_row_starts_with_a_sentence(sentence):
    assert {line[:3] for line in first_lines(f"{sentence * 23}\n\n" * 3)} == {sentence[:3]}


def test_a_row_inside_a_long_sentence_starts_with_an_ellipsis_and_a_whole_word():
    assert [line.split()[0] for line in first_lines("teapot " * 333)] == ["teapot", *["…teapot"] * 19]
