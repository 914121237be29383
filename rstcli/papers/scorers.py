"""The papers' networks as the scorers that the two algorithms ask."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from rstcli.core.arrays import Floats, Ints, sigmoid, softmax, softmax_by_group
from rstcli.core.errors import warn
from rstcli.papers.easy_first.network import UNITS_AT_ONCE, EasyFirstNetwork, State, rows_before
from rstcli.papers.inputs import Inputs
from rstcli.papers.sequences import chunks
from rstcli.papers.top_down.network import (
    SPLITS_AT_ONCE,
    STAGES,
    Container,
    Posts,
    StageNetwork,
    TopDownNetwork,
    containers_of,
)
from rstcli.parsing.row import Row
from rstcli.parsing.units import Units

SLOW_EDUS = 1_000


class EasyFirstScorer:
    reach = None  # BiLSTM-4 reads the whole row

    @torch.no_grad()
    def __init__(self, network: EasyFirstNetwork, documents: Sequence[Inputs], units: Units) -> None:
        if (longest := max(document.size for document in documents)) > SLOW_EDUS:
            warn(
                f"the easy-first paper's network rereads all {longest:,} EDUs after each merge, "
                "which is slow; split the document, or use another model"
            )
        self._network, self._bounds = network, units.bounds.tolist()
        self._totals = network.encode(documents)

    @torch.no_grad()
    def merge_probabilities(self, row: Row, cuts: Sequence[int]) -> Floats:
        states, done = [], 0
        while done < len(cuts):  # with no reach, they are all the open cuts of one document after another
            states.append(row.document_of(cuts[done]))
            done += len(states[-1]) - 2
        return sigmoid(_array(self._network.merge_scores(*self._network.read(self._totals, states))))

    @torch.no_grad()
    def merge_labels(self, merges: Ints) -> Floats:
        """A label depends on the state in which its merge was made, so the merges are played again."""
        row = Row(self._bounds)

        def play(cut: int) -> tuple[State, int]:
            state = np.array(row.document_of(cut))
            row.merge(cut)
            return state, cut

        scores = []
        for chunk in chunks(map(play, merges[:, 1].tolist()), lambda step: len(step[0]), UNITS_AT_ONCE):
            states, cuts = zip(*chunk, strict=True)
            units, _ = self._network.read(self._totals, states)
            scores.append(_array(self._network.label_scores(units, rows_before(states, cuts))))
        return softmax(np.concatenate(scores))


class _Level:
    """One stage's network, having read all its containers."""

    def __init__(self, network: StageNetwork, documents: Sequence[Inputs], units: Units, tier: int) -> None:
        tiers = units.tiers()
        found = [
            (Container(document, cuts), first)
            for document, (first, last) in zip(documents, units.documents, strict=True)
            for cuts in containers_of(tiers[first : last + 1], tier)
        ]
        self.network = network
        self.posts: Posts = network.encode([container for container, _ in found])
        self._cuts = np.concatenate([container.cuts + first for container, first in found])

    def posts_of(self, nodes: Ints) -> Ints:
        """A cut between two containers has a post in each: spans end at the first and start at the second."""
        starts = np.searchsorted(self._cuts, nodes[:, 0], side="right") - 1
        return np.column_stack([starts, np.searchsorted(self._cuts, nodes[:, 1:])])


class TopDownScorer:
    """Hands each node to the stage of its cut's tier."""

    @torch.no_grad()
    def __init__(self, network: TopDownNetwork, documents: Sequence[Inputs], units: Units) -> None:
        self._parts, self._tiers = network.parts, units.tiers()
        stages = STAGES[units.granularity]
        self._levels = {
            tier: _Level(network.stage(stages[tier]), documents, units, tier)
            for tier in np.unique(np.delete(self._tiers, units.bounds)).tolist()
        }

    def split_probabilities(self, candidates: Ints, groups: Ints) -> Floats:
        def score(level: _Level, rows: Ints) -> Tensor:
            return level.network.split_scores(level.posts, level.posts_of(candidates[rows]))

        return softmax_by_group(self._by_level(candidates, score), groups)

    def split_labels(self, nodes: Ints, parents: Ints) -> Floats:
        """The two heads' chances multiply, and only pairs that were seen in training count."""
        nuclearity, relation = self._parts[:-1].T

        def score(level: _Level, rows: Ints) -> Tensor:
            above = self._parts[parents[rows]]
            first, second = level.network.label_scores(level.posts, level.posts_of(nodes[rows]), above)
            return first[:, nuclearity] + second[:, relation]

        return softmax(self._by_level(nodes, score))

    @torch.no_grad()
    def _by_level(self, nodes: Ints, score: Callable[[_Level, Ints], Tensor]) -> Floats:
        tiers = self._tiers[nodes[:, 1]]
        order, scores = [], []
        for tier, level in self._levels.items():
            rows = np.flatnonzero(tiers == tier)
            for at in range(0, len(rows), SPLITS_AT_ONCE):
                order.append(rows[at : at + SPLITS_AT_ONCE])
                scores.append(_array(score(level, order[-1])))
        return np.concatenate(scores)[np.argsort(np.concatenate(order))]


def _array(scores: Tensor) -> Floats:
    return scores.cpu().numpy()
