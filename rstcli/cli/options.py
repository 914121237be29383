"""The arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

from rstcli.formats.registry import READABLE, WRITABLE

INPUT, OUTPUT, PARSING = "Input", "Output", "Parsing"  # panels of the help page

Inputs = Annotated[
    list[str] | None,
    Argument(metavar="INPUT", help="Files, folders, or - for stdin (the default).", show_default=False),
]
From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help=f"One of {', '.join(READABLE)}. By default the suffix tells, or else the content.",
        autocompletion=lambda: READABLE,
        rich_help_panel=INPUT,
    ),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The input's encoding. By default it is detected.", rich_help_panel=INPUT),
]
TextField = Annotated[
    str, Option(metavar="KEY", help="The key that holds the text in JSON input.", rich_help_panel=INPUT)
]
Paragraphs = Annotated[
    Literal["auto", "blank", "line", "none"],
    Option(
        help="What ends a paragraph of plain text: a blank line, any line, or nothing.", rich_help_panel=INPUT
    ),
]

To = Annotated[
    str | None,
    Option(
        "--to",
        metavar="FORMAT",
        help=f"One of {', '.join(WRITABLE)}. Default: the suffix of -o, else json when piped.",
        autocompletion=lambda: WRITABLE,
        rich_help_panel=OUTPUT,
    ),
]
Out = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        metavar="FILE|DIR/",
        help="Write one file, or one file a document into a folder.",
        rich_help_panel=OUTPUT,
    ),
]
Heads = Annotated[
    Literal["li", "hirao", "chain"],
    Option(help="What a later nucleus depends on, in dependencies.", rich_help_panel=OUTPUT),
]
Relations = Annotated[
    Literal["fine", "coarse", "rstdt"],
    Option(
        help="Relations as written, as their corpus's classes, or as RST-DT's 18.", rich_help_panel=OUTPUT
    ),
]
JsonLines = Annotated[
    bool, Option("--json", help="Write JSON Lines on a terminal too.", rich_help_panel=OUTPUT)
]
Quiet = Annotated[
    bool, Option("--quiet", "-q", help="No warnings and no progress bar.", rich_help_panel=OUTPUT)
]

Algo = Annotated[
    Literal["easy-first", "top-down"] | None,
    Option(help="How to build the tree.", show_default="easy-first", rich_help_panel=PARSING),
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model",
        metavar="MODEL",
        help="fast, accurate, a folder or a hub id. Give several for an ensemble.",
        show_default="fast",
        rich_help_panel=PARSING,
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda", "mps"],
    Option(help="auto takes a GPU if there is one, except for short input.", rich_help_panel=PARSING),
]
