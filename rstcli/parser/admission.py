"""Which documents a parse takes on."""

from collections.abc import Sequence

from rstcli.core.document import Document, tree_of
from rstcli.core.errors import RstError, warn
from rstcli.core.options import ParseOptions
from rstcli.layout.language import seems_foreign
from rstcli.store.folder import ModelFolder


def admit(document: Document, folders: Sequence[ModelFolder], options: ParseOptions) -> int:
    """Refuse a document that cannot be parsed, and warn of one that will be parsed badly. Gives its words."""
    if not document.text or document.text.isspace():
        raise RstError("it is empty: there is no text to work on")
    if options.goal == "any tree" and document.dependencies:
        tree_of(document)  # says why it has none, since a parse would pass for its own analysis
    if blank := [number for number, edu in enumerate(document.edus, 1) if not edu.text.strip()]:
        raise RstError(f"EDU {blank[0]} is empty; remove it")
    if (words := len(document.text.split())) > options.max_words:
        raise RstError(
            f"it has {words:,} words, over the limit of {options.max_words:,}; "
            "split it, or raise `max_words=`"
        )
    if all(folder.config.language == "en" for folder in folders) and seems_foreign(document.text):
        warn("the text does not look like English, which is all that the model knows")
    return words
