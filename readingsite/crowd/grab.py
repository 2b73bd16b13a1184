"""POST grab/ and claim/. The rule of who wins is in rewards/grab.py."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from readingsite.core.api import (
    AnswerSerializer,
    YuanField,
    refusals,
)
from readingsite.core.bodies import invalid, optional_fields
from readingsite.core.money import yuan
from readingsite.core.outcomes import Outcome, Refused
from readingsite.crowd.base import CrowdView, plain_answer
from readingsite.crowd.caller import Caller
from readingsite.rewards.grab import NOTHING, Given, grab

GRAB_FIELDS = frozenset({"passphrase", "answers"})
GRAB_REFUSALS = refusals(
    *(Outcome.SOLD_OUT, Outcome.NOT_OPEN, Outcome.PAUSED, Outcome.CLOSED),
    *(Outcome.READ_MORE, Outcome.DAILY_LIMIT, Outcome.FROZEN, Outcome.WECHAT_ONLY),
    *(Outcome.OWN_REWARD, Outcome.WON_BEFORE),
    *(Outcome.ANSWER_FIRST, Outcome.WRONG_ANSWER, Outcome.NO_TRIES_LEFT),
    *(Outcome.VERIFY_FIRST, Outcome.ADDRESS_LIMIT, Outcome.WRONG_PASSPHRASE, Outcome.TOO_MANY),
)


class GrabSerializer(serializers.Serializer):
    passphrase = serializers.CharField(required=False, help_text="If the reward asks for one.")
    answers = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="After `answer_first`: question id to choice id.",
    )


class ChoiceSerializer(serializers.Serializer):
    id = serializers.CharField()
    text = serializers.CharField()


class AskedSerializer(ChoiceSerializer):
    choices = ChoiceSerializer(many=True)


class NotEarnedSerializer(AnswerSerializer):
    seconds_needed = serializers.IntegerField(required=False, help_text="With `read_more`.")
    percent_read = serializers.IntegerField(
        required=False, help_text="With `read_more`, if a share is asked."
    )
    questions = AskedSerializer(many=True, required=False, help_text="With `answer_first`.")
    tries_left = serializers.IntegerField(required=False, help_text="With the questions' refusals.")


GRAB_REFUSALS[403].response = NotEarnedSerializer


class GrabbedSerializer(AnswerSerializer):
    amount = YuanField()


class ClaimedSerializer(AnswerSerializer):
    code = serializers.CharField()


def _given(request: HttpRequest) -> Given:
    if not (body := optional_fields(request, GRAB_FIELDS)):
        return NOTHING
    typed, answers = body.get("passphrase") or "", {} if body.get("answers") is None else body["answers"]
    if type(typed) is not str:
        raise invalid("passphrase", _("This value is of the wrong type."))
    if type(answers) is not dict or any(type(each) is not str for each in answers.values()):
        raise invalid("answers", _("Give an object, with a choice's id for each question's id."))
    return Given(typed, answers)


class RewardGrabView(CrowdView):
    """Knows the caller from a cookie or a cache, so that a refusal from Redis costs no SQL."""

    kind: str

    def post(self, request: HttpRequest, id: str) -> HttpResponse:
        caller = Caller(request)
        caller.identify(from_cache=True)
        if not caller.reader_id:
            raise Refused(Outcome.SIGN_IN)
        given = _given(request)
        try:
            outcome, amount_fen, code = grab(self.kind, id, caller.reader_id, caller, given)
        except Refused as refusal:
            if refusal.detail is not refusal.outcome.detail:
                raise
            return plain_answer(request, refusal.outcome, **refusal.extra)
        if amount_fen:
            return plain_answer(request, outcome, amount=yuan(amount_fen))
        return plain_answer(request, outcome, code=code)


class GrabView(RewardGrabView):
    kind = "redpacket"

    @extend_schema(
        request=GrabSerializer,
        responses={201: GrabbedSerializer, 200: GrabbedSerializer, **GRAB_REFUSALS},
    )
    def post(self, request: HttpRequest, id: str) -> HttpResponse:
        """Grabs a share: 201 `won`, or 200 `already_yours`. `read_more` adds `seconds_needed`.

        For a series or a streak it adds `progress` too, as an arrival does. `answer_first` adds `questions`.
        """
        return super().post(request, id)


class ClaimView(RewardGrabView):
    kind = "coupon"

    @extend_schema(
        request=GrabSerializer,
        responses={201: ClaimedSerializer, 200: ClaimedSerializer, **GRAB_REFUSALS},
    )
    def post(self, request: HttpRequest, id: str) -> HttpResponse:
        """Claims a code: 201 `won`, or 200 `already_yours`. `read_more` adds `seconds_needed`.

        For a series or a streak it adds `progress` too, as an arrival does. `answer_first` adds `questions`.
        """
        return super().post(request, id)
