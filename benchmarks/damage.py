"""How a model fares on GUM dev when the text looks like a speech transcript, or is in capitals.

python benchmarks/damage.py --gum gum [--model DIR]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from accuracy import gold_documents
from predictions import print_table

from rstcli import Document, Parser
from rstcli.core.document import join_edus
from rstcli.joint.training.variants import PUNCTUATION
from rstcli.training.dev import Trial


def as_transcript(text: str) -> str:
    """An EDU of punctuation alone has to stay."""
    return " ".join(PUNCTUATION.sub(" ", text).lower().split()) or text


def damaged(document: Document, damage: Callable[[str], str]) -> Document:
    """The same tree and paragraphs over changed EDUs."""
    paragraphs = [edu.paragraph or 1 for edu in document.edus]
    changed = join_edus([damage(edu.text) for edu in document.edus], paragraphs)
    return replace(changed, id=document.id, tree=document.tree)


def in_capitals(document: Document) -> Document:
    """Letter by letter, so that every offset holds."""
    text = "".join(letter.upper() if len(letter.upper()) == 1 else letter for letter in document.text)
    edus = tuple(replace(edu, text=text[edu.start : edu.end]) for edu in document.edus)
    return replace(document, text=text, edus=edus)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--gum", type=Path, required=True, help="a checkout of GUM v11")
    options.add_argument("--model", default="fast")
    arguments = options.parse_args()
    dev = gold_documents(arguments.gum, "dev")
    versions = {
        "As written": dev,
        "Lower case, no punctuation": [damaged(document, as_transcript) for document in dev],
        "Capitals": list(map(in_capitals, dev)),
    }
    parser, rows = Parser.load(arguments.model), dict[str, list[str]]()
    for name, gold in versions.items():
        parsed = list(parser.parse_many(document.text for document in gold))
        rows[name] = list(Trial("easy-first", "plain text", gold, parsed, []).figures().values())
    print_table(["Text", "Seg", "S", "N", "R", "Full"], rows)


if __name__ == "__main__":
    main()
