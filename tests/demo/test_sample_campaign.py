from datetime import timedelta

from readingsite.campaigns import checks
from readingsite.campaigns.models import Campaign
from readingsite.demo.sample_articles import add_articles
from readingsite.demo.sample_campaign import offer_campaign
from tests.support.reading import run


def test_the_demo_always_has_one_running_campaign_in_both_languages(db, client, clock):
    offer_campaign()
    assert not Campaign.objects.exists()
    add_articles()
    offer_campaign()
    offer_campaign()
    week = Campaign.objects.get()
    assert (week.state, week.rewards().filter(status="live").count()) == ("running", 4)
    assert not list(checks.warnings(week))
    page = client.get(week.get_absolute_url()).text
    assert "This is a sample" in page and "这是示例活动" in page
    clock.shift(timedelta(days=7))
    offer_campaign()
    assert [each.state for each in Campaign.objects.order_by("pk")] == ["ended", "running"]
    assert run("audit_rewards") == "No breach found.\n"
