from typing import Any

from django.contrib.sessions.backends.cached_db import SessionStore

from readingsite.core.commands import WorkerCommand


class Command(WorkerCommand):
    help = "Deletes what nobody needs any more: expired sessions."
    pause_seconds = 3600

    def step(self, **options: Any) -> str:
        SessionStore.clear_expired()
        return "Cleared expired sessions."
