"""Work for runners: a text is put in capitals, slowly, and a signal is sent to the worker."""

import os
import time


def setup():
    return lambda items: [each.upper() for each in map(_do, items)]


def _do(item):
    if not isinstance(item, str):
        os.kill(os.getpid(), item)
    time.sleep(0.2)
    return item
