import os
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import rstcli
from rstcli.cli.app import app

# Test files run side by side, and torch's threads spin for minutes when another process has their core.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def rst():
    """Runs the command in this process: `rst("convert", path, input="...")`."""

    def run(*arguments, input=None):
        return CliRunner().invoke(app, [str(a) for a in arguments], input=input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def cases():
    """Small inputs of kinds that broke other tools."""
    return Path(__file__).parent / "data" / "cases"


@pytest.fixture(scope="session")
def corpus_data():
    """The folder that RST_TEST_DATA names; docs/development.md gives its layout."""
    if not os.environ.get("RST_TEST_DATA"):
        pytest.skip("RST_TEST_DATA is not set")
    return Path(os.environ["RST_TEST_DATA"])


@pytest.fixture(scope="session")
def gum(corpus_data, tmp_path_factory):
    """A GUM v11 checkout: the one that RST_TEST_GUM names, or else unpacked from the test data."""
    if os.environ.get("RST_TEST_GUM"):
        return Path(os.environ["RST_TEST_GUM"])
    folder = tmp_path_factory.mktemp("corpus")
    with tarfile.open(corpus_data / "data" / "gum-v11.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "gum"


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def parser():
    """The bundled model, loaded once."""
    return rstcli.Parser.load(device="cpu")
