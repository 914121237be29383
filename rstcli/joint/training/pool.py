"""The examples of a run, and the draw of each step's batch from them."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from rstcli.core.document import Document
from rstcli.core.errors import warn
from rstcli.joint.training.examples import Example, crop, gold_example
from rstcli.joint.training.settings import Batch, Variants
from rstcli.joint.training.soft_targets import Shard
from rstcli.joint.training.variants import damaged, tokenised, without_paragraphs
from rstcli.training.corpus import excerpt
from rstcli.training.task import Moment

_LATE = 0.9  # of the run


class Pool:
    def __init__(
        self,
        documents: Sequence[Document],
        shards: Sequence[Shard],
        labels: Sequence[str],
        batch: Batch,
        variants: Variants,
    ) -> None:
        self.labels, self.batch, self.variants = labels, batch, variants
        if long := sum(len(document.edus) > batch.longest for document in documents):
            warn(f"{long} tree(s) of over {batch.longest} EDUs are learned in pieces; see batch.longest")
        self.gold = [piece for document in documents for piece in _pieces(document, batch.longest)]
        self.model_labelled = [(shard, number) for shard in shards for number in range(len(shard))]
        self._prepared: dict[tuple[int, bool], Example] = {}

    def __len__(self) -> int:
        return len(self.gold) + len(self.model_labelled)

    def draw(self, moment: Moment, generator: np.random.Generator) -> list[Example]:
        """Documents are drawn with replacement, and some come again as a crop."""
        share = self.batch.gold
        if self.batch.late_gold is not None and moment.step >= _LATE * moment.steps:
            share = self.batch.late_gold
        examples = [
            self._one(share if self.model_labelled else 1, generator) for _ in range(self.batch.documents)
        ]
        examples += [crop(each, generator) for each in examples if generator.random() < self.variants.crops]
        return [damaged(example, self.variants, generator) for example in examples]

    def _one(self, gold_share: float, generator: np.random.Generator) -> Example:
        if generator.random() < gold_share:
            spaced = generator.random() < self.variants.tokenised
            example = self._gold(int(generator.integers(len(self.gold))), spaced)
        else:
            shard, number = self.model_labelled[generator.integers(len(self.model_labelled))]
            example = shard.example(number, self.labels)
        return without_paragraphs(example) if generator.random() < self.variants.no_paragraphs else example

    def _gold(self, number: int, spaced: bool) -> Example:
        if (number, spaced) not in self._prepared:
            document = tokenised(self.gold[number]) if spaced else self.gold[number]
            self._prepared[number, spaced] = gold_example(document, self.labels)
        return self._prepared[number, spaced]


def _pieces(document: Document, longest: int) -> Iterator[Document]:
    """A tree's split candidates can grow with the square of its size, so a long one is cut evenly."""
    size = len(document.edus)
    count = math.ceil(size / longest)
    for span in pairwise(part * size // count for part in range(count + 1)):
        yield document if count == 1 else excerpt(document, span)
