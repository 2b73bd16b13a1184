from collections.abc import Sequence

from benchmarks.baseline.models import Visit
from tools.seed import BATCH, new_ids


def make_visits(count: int, reader_ids: Sequence[int]) -> dict[int, int]:
    """The baseline's readings. Returns each one's reader."""
    readers = {pk: reader_ids[pk % len(reader_ids)] for pk in new_ids(Visit, count)}
    Visit.objects.bulk_create(
        (Visit(pk=pk, reader_id=reader_id, article="sample") for pk, reader_id in readers.items()), BATCH
    )
    return readers
