from dataclasses import replace

import numpy as np
import pytest
import torch

from rstcli import Document
from rstcli.core.options import ParseOptions
from rstcli.joint.bert import Bert, own_name
from rstcli.joint.export import export_graphs
from rstcli.joint.hub_encoder import HubEncoder
from rstcli.joint.model import JointModel
from rstcli.joint.onnx_engine import OnnxEngine
from rstcli.joint.torch_engine import TorchEngine
from rstcli.layout.passage import read_passage
from rstcli.parser.pipeline import Pipeline
from rstcli.parsing.analysis import Analysis
from rstcli.parsing.windows import to_subwords
from rstcli.store.finding import find_model
from rstcli.store.folder import GRAPHS

FAST = find_model("fast")
TINY_BERT = {
    "model_type": "bert",
    "vocab_size": 50,
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 20,
    "type_vocab_size": 2,
    "layer_norm_eps": 1e-12,
    "hidden_dropout_prob": 0.1,
    "attention_probs_dropout_prob": 0.1,
    "initializer_range": 0.5,
}


@pytest.fixture(scope="module")
def on_torch():
    return JointModel.of(FAST, TorchEngine.load(FAST, "cpu"))


@pytest.fixture(scope="module")
def on_onnx():
    return JointModel.of(FAST, OnnxEngine(FAST, threads=1))


@pytest.fixture(scope="module")
def passages(examples):
    texts = [(examples / name).read_text("utf-8") for name in ("ferry.txt", "news.txt", "story.txt")]
    return [read_passage(Document(text)) for text in (texts[0], "Hm", *texts[1:])]


def trees(model, passages, algo):
    analysis = Analysis(model, passages)
    return analysis.documents(analysis.decode(algo))


def test_int8_word_vectors_are_close_to_float32(on_onnx, on_torch, passages):
    ours, exact = on_onnx.read(passages).words, on_torch.read(passages).words.numpy()
    cosines = (ours * exact).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(exact, axis=1)
    assert cosines.mean() > 0.98


def test_the_shipped_graphs_compute_what_the_torch_heads_do(on_onnx, on_torch, passages):
    exact = Analysis(on_torch, passages)
    reading = replace(exact.reading, engine=on_onnx.engine, words=exact.reading.words.numpy())
    assert np.allclose(reading.mark_probabilities(), exact.reading.mark_probabilities(), atol=1e-4)
    ours, theirs = reading.scorers(exact.units).split, exact.scorers.split
    nodes = np.array([step[:3] for step in exact.merges])
    for head, rows in {"split": nodes, "label": nodes, "merge": nodes[:, [0, 0, 1, 2, 2]]}.items():
        assert np.allclose(ours.heads(head, rows), theirs.heads(head, rows), atol=1e-3), head


def test_a_fresh_export_runs_like_the_shipped_graph(on_onnx, on_torch, passages, tmp_path):
    for file in FAST.path.glob("*.*"):
        (tmp_path / file.name).symlink_to(file)
    export_graphs(on_torch.engine.network, tmp_path, like=FAST.path)
    fresh = JointModel.of(FAST, OnnxEngine(find_model(tmp_path), threads=1))
    assert trees(fresh, passages[:1], "top-down") == trees(on_onnx, passages[:1], "top-down")
    assert not any(b".py" in graph.read_bytes() for graph in (tmp_path / GRAPHS).iterdir())


@pytest.mark.parametrize("algo", ["easy-first", "top-down"])
def test_a_batch_gives_each_document_the_tree_that_it_gets_alone(on_torch, passages, algo):
    assert trees(on_torch, passages, algo) == [trees(on_torch, [each], algo)[0] for each in passages]


def test_working_in_pieces_changes_nothing(on_onnx, passages, monkeypatch):
    whole = trees(on_onnx, passages[2:3], "top-down")
    monkeypatch.setattr(on_onnx.engine, "rows_at_once", 24)
    assert trees(on_onnx, passages[2:3], "top-down") == whole


def test_threads_do_not_change_a_bit(on_onnx, passages):
    threaded = JointModel.of(FAST, OnnxEngine(FAST, threads=3))
    assert np.array_equal(threaded.read(passages).words, on_onnx.read(passages).words)


def test_the_encoder_takes_smaller_batches_after_running_out_of_memory(on_torch, passages, monkeypatch):
    expected, network, sizes = on_torch.read(passages).words, on_torch.engine.network, []

    def cramped(words=network.words, **inputs):
        sizes.append(len(inputs["ids"]))
        if inputs["ids"].numel() > 400:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return words(**inputs)

    monkeypatch.setattr(network, "words", cramped)
    assert torch.allclose(
        replace(on_torch, engine=TorchEngine(network)).read(passages).words, expected, atol=1e-4
    )
    assert sizes == [4, 2, 2]


def test_a_batch_of_documents_that_does_not_fit_is_halved(passages, monkeypatch):
    pipeline, documents = Pipeline([FAST], "cpu"), [passages[0].document, passages[1].document] * 2
    expected = [pipeline.parse([document], ParseOptions("easy-first"))[0] for document in documents]

    def cramped(edus, sizes, boundaries, heads=pipeline.model.engine.heads):
        if len(sizes) > 1:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return heads(edus, sizes, boundaries)

    monkeypatch.setattr(pipeline.model.engine, "heads", cramped)
    assert pipeline.parse(documents, ParseOptions("easy-first")) == expected


def test_a_literal_special_token_is_text(on_onnx):
    passage = read_passage(Document("Type [SEP] or [CLS] here"))
    ids = to_subwords(on_onnx.tokenizer, passage.words, passage.layout).ids
    assert not {on_onnx.shape.cls, on_onnx.shape.sep} & set(ids.tolist())


def encoder_inputs():
    torch.manual_seed(0)
    mask = torch.arange(8) < torch.tensor([[8], [5]])
    return torch.randint(50, (2, 8)), torch.randn(2, 8, 16), mask, torch.tensor([1, 7, 9, 12])


def test_our_bert_equals_the_one_in_transformers():
    inputs, theirs, ours = (
        encoder_inputs(),
        HubEncoder.from_settings(TINY_BERT).eval(),
        Bert(TINY_BERT).eval(),
    )
    ours.load_state_dict({own_name(name): each for name, each in theirs.transformer.state_dict().items()})
    assert torch.allclose(ours(*inputs), theirs(*inputs), atol=1e-4)
    ids, extra, _, read = inputs
    assert torch.allclose(ours(ids[:1], extra[:1], None, read[:2]), theirs(*inputs)[:2], atol=1e-4)


def test_merging_adapters_keeps_their_effect():
    inputs, encoder = encoder_inputs(), HubEncoder.from_settings(TINY_BERT).eval()
    plain = encoder(*inputs)
    encoder.add_adapters(2)
    for name, parameter in encoder.named_parameters():
        if name.endswith("up.weight"):
            torch.nn.init.normal_(parameter)
    adapted = encoder(*inputs)
    encoder.merge_adapters()
    assert torch.allclose(encoder(*inputs), adapted, atol=1e-4)
    assert not torch.allclose(adapted, plain, atol=1e-2)
