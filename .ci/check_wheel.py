"""Run outside the checkout, with the wheel installed: it must hold everything, and parse with no network."""

import sys
from importlib import metadata
from pathlib import Path


def refuse_network(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise SystemExit(f"the parser used the network: {event} {arguments}")


def main() -> None:
    sys.addaudithook(refuse_network)
    from typer.testing import CliRunner

    import rstcli
    from rstcli.cli.app import app

    package = Path(rstcli.__file__).parent
    assert package.is_relative_to(sys.prefix), package
    assert "CC-BY-NC-SA-4.0" in metadata.metadata("rstcli")["License-Expression"]
    for name in (
        "py.typed",
        "models/fast/README.md",
        "models/accurate/weights.safetensors",
        "models/recipes/adapt.toml",
    ):
        assert (package / name).is_file(), name
    for command, expected in {"parse": "adversative-concession", "view": "<script"}.items():
        result = CliRunner().invoke(app, [command], input="Although it rained, we went out.")
        assert result.exit_code == 0 and expected in result.stdout, result.output
    print("The wheel parses offline.")


if __name__ == "__main__":
    main()
