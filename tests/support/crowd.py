import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connections


def at_once(functions):
    """Calls each on its own thread and SQL connection, all at one moment. Returns the results in order."""
    functions = list(functions)
    barrier = threading.Barrier(len(functions), timeout=120)

    def call(function):
        try:
            barrier.wait()
            return function()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(functions)) as threads:
        return list(threads.map(call, functions))
