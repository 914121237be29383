"""The section [network] of the papers' recipes, as published. A BiLSTM's size is one direction's."""

from dataclasses import dataclass

from rstcli.core.errors import UsageError

_MAY_BE_ZERO = ("boundary_size", "parent_size")


class _Shape:
    dropout: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if name in _MAY_BE_ZERO else 1
            if type(value) is int and name != "dropout" and value < least:
                raise UsageError(f"network.{name} is {value}, but must be at least {least}")
        if not 0 <= self.dropout < 1:
            raise UsageError(f"network.dropout is {self.dropout}, but must be at least 0 and below 1")


@dataclass(frozen=True)
class EasyFirstShape(_Shape):
    tag_size: int = 200
    type_size: int = 100
    word_size: int = 256  # BiLSTM-1
    syntax_size: int = 256  # BiLSTM-2
    edu_size: int = 256  # BiLSTM-3
    state_size: int = 128  # BiLSTM-4
    merge_size: int = 64
    label_size: int = 256
    dropout: float = 0.5


@dataclass(frozen=True)
class TopDownShape(_Shape):
    lstm_size: int = 250
    lstm_layers: int = 2
    split_size: int = 510
    label_size: int = 250
    boundary_size: int = 10
    parent_size: int = 10  # 0 hides the parent's label
    every_boundary: bool = False  # every stage sees all four boundary bits, as in the authors' program
    dropout: float = 0.4
