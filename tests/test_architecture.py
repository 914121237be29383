import ast
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from rstcli import __version__
from rstcli.cli.app import app

PACKAGE = Path(__file__).parents[1] / "rstcli"
MAY_IMPORT = {
    "core": set(),
    "scoring": {"core"},
    "parsing": {"core"},
    "uses": {"core"},
    "views": {"core", "scoring"},
    "formats": {"core", "views"},
    "networks": {"core", "parsing"},
    "runtime": {"core", "parsing", "networks"},
    "batch": {"core", "runtime"},
    "training": {"core", "formats", "views", "scoring", "parsing", "networks", "runtime"},
}
DRAWS_ITSELF = ("document.py", "views")  # in a notebook, on demand


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    imports = {
        (path.name, node.module.split(".")[1])
        for path in (PACKAGE / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rstcli.")
    }
    assert {pair for pair in imports if pair[1] not in MAY_IMPORT[layer] | {layer}} <= {DRAWS_ITSELF}


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["convert", "08_root_children.dis"],
        ["eval", "bom.rs3", "bom.rs3"],
        ["parse", "01_one_edu.txt"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_everyday_commands_load_no_heavy_library(arguments, cases):
    command = [sys.executable, "-X", "importtime", "-m", "rstcli", *arguments]
    log = subprocess.run(command, cwd=cases, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "transformers", "stanza", "nltk", "huggingface_hub", "distributed"}


@pytest.mark.parametrize("command", typer.main.get_command(app).commands)
def test_each_commands_help_has_an_example(rst, command):
    assert f"Example: rst {command}" in rst(command, "--help").stdout


def test_version(rst):
    assert rst("--version").stdout == f"rst {__version__}\n"
