"""Each of the trainer's stored formats states its version."""

from pathlib import Path

from rstcli.core.errors import RstError


def check_version(found: object, known: int, path: Path) -> None:
    if str(found) != str(known):
        raise RstError(
            f"its format is version {found}, and this rst reads {known}; upgrade rst", source=str(path)
        )
