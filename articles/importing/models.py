from django.db import models

from articles.models import Article


class ImportedPost(models.Model):
    """What the last import gave an article, so that the next can tell an editor's changes from its own."""

    key = models.CharField(max_length=64, unique=True)
    # The row outlives its article, so that what an editor deleted is not imported again.
    article = models.OneToOneField(Article, models.SET_NULL, null=True, related_name="+")
    # A hash of each field's value.
    given = models.JSONField(default=dict)
    was_public = models.BooleanField(default=False)
    was_whole = models.BooleanField(default=False)
    modified_at = models.DateTimeField(null=True)
    # The article's `updated_at` as the import left it. Empty for good once anybody else has saved it.
    untouched_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key
