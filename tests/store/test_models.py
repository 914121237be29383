import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import huggingface_hub
import pytest

from rstcli import Parser, RstError
from rstcli.store.finding import find_model
from rstcli.store.folder import BUNDLED, write_config
from rstcli.store.hub import cached_models

TEXT = "We stayed in because it rained."


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED / "fast", tmp_path / "copy")


def shape(document):
    return [replace(node, confidence=None) for node in document.tree.nodes]


def test_an_ensemble_of_a_model_with_itself_gives_its_tree_and_no_confidence(parser, copy, examples):
    text, ensemble = (examples / "ferry.txt").read_text(), Parser.load(["fast", copy])
    for algo in ("easy-first", "top-down"):
        assert list(ensemble.parse(text, algo=algo).tree.nodes) == shape(parser.parse(text, algo=algo))


def test_a_model_without_a_calibrator_gives_no_confidence(parser, copy):
    write_config(copy, replace(find_model(copy).config, calibrators={}))
    assert Parser.load(copy).parse(TEXT).tree.nodes[0].confidence is None
    assert 0.5 < parser.parse(TEXT).tree.nodes[0].confidence < 1


def test_models_with_other_labels_make_no_ensemble(rst, copy):
    config = find_model(copy).config
    write_config(copy, replace(config, name="other", labels=config.labels[::-1]))
    result = rst("parse", "--model", "fast", "--model", copy, input=TEXT)
    assert result.exit_code == 2
    assert "fast and other have different labels" in result.stderr


@pytest.mark.parametrize(
    "file", ["config.json", "weights.safetensors", "tokenizer.json", "graphs/words.onnx"]
)
@pytest.mark.parametrize("damage", [lambda path: os.truncate(path, 100), os.remove], ids=["cut", "gone"])
def test_a_damaged_model_is_named(copy, file, damage):
    damage(copy / file)
    with pytest.raises(RstError, match=file):
        Parser.load(copy)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "config.json").write_text('{"rstcli_model": 2}')
    with pytest.raises(RstError, match=r"version 2.*upgrade"):
        find_model(tmp_path)


def test_accurate_offline_says_what_to_do_and_uses_no_other_model(tmp_path):
    env = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "rstcli", "parse", "--model", "accurate"]
    result = subprocess.run(command, input=TEXT, env=env, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "hf download answerdotai/ModernBERT-large" in result.stderr


def test_a_hub_id_downloads_once_with_its_size_said_first(tmp_path, monkeypatch, caplog):
    repository, said_before = tmp_path / "models--team--parser", []

    def download(name, *, dry_run=False, **_):
        if dry_run:
            names = "config.json", "weights.safetensors", "tokenizer.json"
            return [
                SimpleNamespace(filename=each, file_size=10_000_000, will_download=True) for each in names
            ]
        said_before.append(list(caplog.messages))
        (repository / "refs").mkdir(parents=True, exist_ok=True)
        (repository / "refs" / "main").write_text("0" * 40)
        return shutil.copytree(BUNDLED / "fast", repository / "snapshots" / ("0" * 40), dirs_exist_ok=True)

    caplog.set_level("WARNING", "rstcli")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert len(Parser.load("team/parser").parse(TEXT).edus) == 2
    assert said_before[0] == ["Downloading team/parser (30.0 MB), once."]
    monkeypatch.setattr(huggingface_hub, "snapshot_download", None)
    assert cached_models() == {"team/parser": find_model("team/parser").path}


def test_rst_models_lists_relations_scores_and_licence(rst):
    fast, accurate, *_ = map(json.loads, rst("models", "--json").stdout.splitlines())
    assert (len(fast["relations"]), fast["licence"], fast["to_download"]) == (32, "CC BY-NC-SA 4.0", None)
    assert accurate["scores"]["full"]["easy-first"] > fast["scores"]["full"]["easy-first"]
    assert "same-unit" in rst("models", "fast").stdout
