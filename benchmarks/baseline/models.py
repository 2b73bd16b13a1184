from django.conf import settings
from django.db import models


class Visit(models.Model):
    reader = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    article = models.SlugField()
    seconds = models.PositiveIntegerField(default=0)
    depth = models.PositiveSmallIntegerField(default=0)
    seen_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.article


class Packet(models.Model):
    shares_left = models.PositiveIntegerField()
    left_fen = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.shares_left} shares left"


class Claim(models.Model):
    packet = models.ForeignKey(Packet, models.CASCADE, db_index=False)
    reader = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    amount_fen = models.PositiveIntegerField()
    won_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["packet", "reader"], name="one_claim_per_reader")]

    def __str__(self) -> str:
        return f"{self.amount_fen} fen"
