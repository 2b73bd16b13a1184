"""The arrival call, as the OpenAPI schema describes it."""

from rest_framework import serializers as s

from readingsite.core.api import YuanField
from readingsite.crowd.beat import BeatSerializer
from readingsite.events.reminders.api import RemindersSerializer
from readingsite.rewards.offers import OfferSerializer


class FirstBeatSerializer(BeatSerializer):
    """A beat with no token, from a page that is left before its reading has opened."""

    token = None  # type: ignore[assignment]


class ArrivalSerializer(s.Serializer):
    article = s.CharField(
        required=False, help_text="A slug. The answer then has its time and listed rewards."
    )
    open = s.BooleanField(required=False, help_text="Opens a reading of the article.")
    rewards = s.ListField(
        child=s.CharField(), required=False, max_length=40, help_text="More rewards, by id."
    )
    campaign = s.CharField(
        required=False, help_text="A slug. Adds its present rewards, and earlier ones that the caller won."
    )
    front_page = s.BooleanField(
        required=False,
        help_text="Adds the reader's time today and their balance. Streaks then look back 366 days at most.",
    )
    channel = s.CharField(required=False, allow_blank=True, help_text="The link's `?ch=` tag.")
    last_beat = BeatSerializer(required=False, help_text="The last page's final beat, to be credited first.")
    ticket = s.CharField(
        required=False,
        help_text="From a busy site's first 503, within 5 minutes. It opens one reading, as of that moment.",
    )
    first_beat = FirstBeatSerializer(
        required=False,
        help_text="With `open`: credited to the new reading. With a `ticket`, a busy site lets it in.",
    )
    host = s.CharField(
        required=False, help_text="A host's id. Cookies are then ignored, and these may follow:"
    )
    url = s.CharField(required=False, help_text="The page's canonical address, in place of `article`.")
    title = s.CharField(required=False, allow_blank=True, help_text="Used if the page is new.")
    least_seconds = s.IntegerField(
        required=False,
        min_value=0,
        help_text="The length of the page's text, which editors are then offered.",
    )
    assertion = s.CharField(required=False, help_text="The host's word for its user.")
    visitor = s.CharField(required=False, allow_blank=True, help_text="From an earlier answer.")


class ArrivedReaderSerializer(s.Serializer):
    name = s.CharField()
    menu = s.ListField(
        child=s.CharField(), help_text="Of `reader`, `password`, `staff`, `editor`, `cashier`."
    )
    seconds_today = s.IntegerField(required=False, help_text="With `front_page`: on all articles.")
    balance = YuanField(
        required=False,
        allow_null=True,
        help_text="With `front_page`. Null while the account's owner is in doubt.",
    )


class ArrivedReadingSerializer(s.Serializer):
    id = s.CharField()
    token = s.CharField(help_text="Send it with each beat. It lasts 24 hours.")
    opened_at = s.DateTimeField()
    before = s.IntegerField(help_text="The caller's seconds on the article before this reading.")


class NoticeSerializer(s.Serializer):
    level = s.CharField()
    text = s.CharField()


class ArrivedSerializer(s.Serializer):
    now = s.DateTimeField(help_text="By the server's clock.")
    day_ends_in_ms = s.IntegerField(help_text="Until midnight in the site's time zone.")
    reader = ArrivedReaderSerializer(allow_null=True, help_text="Null for a visitor.")
    seconds_read = s.IntegerField(help_text="The caller's time on the article, saved and live.")
    parts_read = s.ListField(child=s.IntegerField(), help_text="The parts of it that the caller has read.")
    percent_read = s.IntegerField(help_text="Their share of the text, as far as `seconds_read` allows.")
    least_seconds = s.IntegerField(
        help_text="The time that all of it takes this caller at least; 0 if unknown."
    )
    rewards = OfferSerializer(many=True)
    reminders = RemindersSerializer(required=False, help_text="With `campaign`, for a signed-in reader.")
    reading = ArrivedReadingSerializer(allow_null=True)
    interval = s.IntegerField(help_text="Seconds between beats.")
    notices = NoticeSerializer(many=True, help_text="Messages for a browser to show once.")
    article = s.CharField(required=False, allow_null=True, help_text="With `host`: the page's slug.")
    script = s.CharField(required=False, help_text="With `host`: the path of the rewards' interface.")
    bearer = s.CharField(required=False, help_text="With `assertion`: a bearer token for later calls.")
    visitor = s.CharField(
        required=False,
        allow_blank=True,
        help_text="With `host`: a visitor's token, to keep in place of the last.",
    )
