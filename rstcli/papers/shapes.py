"""What the shapes of both papers' networks must satisfy."""

from rstcli.core.errors import UsageError

_MAY_BE_ZERO = ("boundary_size", "parent_size")


class Shape:
    dropout: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if name in _MAY_BE_ZERO else 1
            if type(value) is int and name != "dropout" and value < least:
                raise UsageError(f"network.{name} is {value}, but must be at least {least}")
        if not 0 <= self.dropout < 1:
            raise UsageError(f"network.dropout is {self.dropout}, but must be at least 0 and below 1")
