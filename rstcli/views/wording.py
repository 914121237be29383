"""How every view writes spans, counts and confidence."""

from rstcli.core.document import SecondaryEdge
from rstcli.core.tree import Span

DOUBTFUL = 0.5  # every view marks a confidence below this


def span_name(span: Span) -> str:
    """`3` or `3–7`, counting EDUs from 1."""
    start, end = span
    return str(end) if end - start == 1 else f"{start + 1}–{end}"


def edu_count(count: int) -> str:
    return "1 EDU" if count == 1 else f"{count:,} EDUs"


def edge_name(edge: SecondaryEdge) -> str:
    return f"{span_name(edge.source)} → {span_name(edge.target)}"


def is_doubtful(confidence: float | None) -> bool:
    return confidence is not None and confidence < DOUBTFUL


def percent(confidence: float | None) -> str:
    return "" if confidence is None else f"{confidence:.0%}"
