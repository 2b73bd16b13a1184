"""Asks a reader a reward's questions, and marks the answers. Nobody hears a verdict before its try is in SQL.

Which questions a reader gets, and in what order, follows from the secret key, the reward and the reader.
So asking stores nothing, and asking again gives the same ones.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from articles.questions import TRIES, Question, bank_of, belongs_last
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.plain_sql import fetch
from readingsite.core.recent import Recent
from readingsite.rewards import sql
from readingsite.rewards.models import Reward, Try
from readingsite.rewards.sql import GrabTerms, Quiz, TryRow

INCOMPLETE = _("Answer every question. That did not use up a try.")
CHANGED = _("Those answers do not fit the questions, which may have changed. That did not use up a try.")
ONE_TRY_LEFT = _("Not all of those answers are right. You have one more try.")

# By reward. Only for showing how an offer stands: a grab reads the bank itself.
_versions: Recent[frozenset[str]] = Recent(most=2000)


class Drawn(NamedTuple):
    """One question as one reader sees it."""

    id: str
    question: Question
    # In the editor's order. They are shown in their own, which is chance.
    choice_ids: list[str]

    def described(self) -> dict[str, object]:
        choices = sorted(zip(self.choice_ids, self.question["choices"], strict=True))
        choices.sort(key=lambda choice: belongs_last(choice[1]))
        shown = [{"id": choice_id, "text": text} for choice_id, text in choices]
        return {"id": self.id, "text": self.question["text"], "choices": shown}


@lru_cache(maxsize=2)
def _key(secret: str) -> bytes:
    return blake2b(secret.encode(), person=b"questions").digest()


def _mark(*texts: str, key: bytes = b"") -> str:
    return blake2b("\n".join(texts).encode(), digest_size=8, key=key).hexdigest()


def _version(question: Question) -> str:
    """Changes with the words or the right answer, but not with the order of the choices."""
    return _mark(question["text"], question["choices"][question["answer"]], *sorted(question["choices"]))


def draw(bank: list[Question], reward: Reward, reader_id: int) -> list[Drawn]:
    """Ids come from the words alone, so editing one question leaves the others' as they were."""
    key, whose = _key(settings.SECRET_KEY), f"{reward.public_id}:{reader_id}"
    by_id = {_mark(whose, question["text"], key=key): question for question in bank}
    return [
        Drawn(pk, by_id[pk], [_mark(pk, choice, key=key) for choice in by_id[pk]["choices"]])
        for pk in sorted(by_id)[: reward.ask_questions]
    ]


def _standing(quiz: Quiz) -> list[TryRow]:
    """A wrong try is given back once the editor has corrected or removed every question that it missed."""
    versions = set(map(_version, quiz.bank)) if quiz.tries else set()
    return [each for each in quiz.tries if versions.intersection(each.missed.split())]


def tries_left(reward: Reward, missed: Sequence[str]) -> int:
    """For an offer, given what each of the reader's tries missed. A right one missed nothing."""
    if not any(missed) or not (article := reward.article):
        return TRIES
    versions = _versions.get(reward.public_id, lambda: frozenset(map(_version, bank_of(article))))
    return max(0, TRIES - sum(bool(versions and versions.intersection(each.split())) for each in missed))


def check_answers(reward: GrabTerms, reader_id: int, answers: Mapping[str, str], quiz: Quiz) -> None:
    """Returns once the reader has answered rightly, now or earlier, and otherwise raises Refused."""
    for _look in range(TRIES + 2):
        if any(each.is_right for each in quiz.tries):
            return
        if not (drawn := draw(quiz.bank, reward, reader_id)):
            return
        used = _standing(quiz)
        if (left := TRIES - len(used)) <= 0:
            raise Refused(Outcome.NO_TRIES_LEFT, tries_left=0)
        _refuse_unless_whole(answers, drawn, left)
        missed = [each for each in drawn if answers[each.id] != each.choice_ids[each.question["answer"]]]
        given = _mark(*(answers[each.id] for each in drawn))
        if missed and any(each.answers == given for each in used):  # A second tap, or a lost answer.
            raise _wrong(left)
        own = {each.place: each for each in quiz.tries if each.reader_id == reader_id}
        # Every call that saw the same tries wants the same place, so only one of them gets it.
        place = min(n for n in range(1, TRIES + 1) if own.get(n) not in used)
        if place in own:
            Try.objects.filter(pk=own[place].id).delete()
        versions = " ".join(_version(each.question) for each in missed)
        if sql.add_try(reward.pk, reader_id, place=place, answers=given, missed=versions, now=reward.read_at):
            if missed:
                raise _wrong(left - 1)
            return
        quiz = sql.quiz_in(fetch(sql.quiz_select(reward, reader_id)))
    raise Refused(Outcome.UNAVAILABLE)


def _wrong(left: int) -> Refused:
    return Refused(Outcome.WRONG_ANSWER, ONE_TRY_LEFT if left else None, tries_left=left)


def _refuse_unless_whole(answers: Mapping[str, str], drawn: list[Drawn], left: int) -> None:
    choices = {each.id: each.choice_ids for each in drawn}
    fits = all(chosen in choices.get(pk, ()) for pk, chosen in answers.items())
    if not fits or len(answers) < len(drawn):
        detail = CHANGED if not fits else INCOMPLETE if answers else None
        questions = [each.described() for each in drawn]
        raise Refused(Outcome.ANSWER_FIRST, detail, questions=questions, tries_left=left)
