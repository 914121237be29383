"""Timing whole commands, and texts of a given size to give them."""

import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from accuracy import gold_documents

RST = [sys.executable, "-m", "rstcli"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def run(*command: object) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return Cost(
        time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def texts(gum: Path, count: int, words: int) -> list[str]:
    """Consecutive stretches of GUM dev, with its paragraphs, starting over when it runs out."""
    paragraphs = [paragraph for gold in gold_documents(gum, "dev") for paragraph in gold.text.split("\n\n")]
    stream = cycle(word for each in paragraphs for word in f"{' '.join(each.split())}\n\n".split(" "))
    return [" ".join(next(stream) for _ in range(words)).replace("\n ", "\n") for _ in range(count)]
