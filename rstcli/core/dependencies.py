"""Trees to dependencies, and back."""

from typing import Literal

Heads = Literal["li", "hirao", "chain"]
