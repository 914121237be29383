from rstcli.batch.feed import Feed, Task
from rstcli.parser.placement import place
from rstcli.store import devices
from rstcli.store.finding import find_model

TEXT = "We stayed in because it rained."


def test_auto_takes_a_gpu_only_for_input_that_repays_it(monkeypatch):
    monkeypatch.setattr(devices, "gpu_may_be_present", lambda: True)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    feeds = [Feed([Task("a text", None, words)]) for words in (100, 50_000)]
    assert [place(feed, [find_model("fast")], "auto", None).device for feed in feeds] == ["cpu", "cuda"]


def test_a_named_device_that_is_missing_is_an_error(rst, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    result = rst("parse", "--device", "cuda", input=TEXT)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "cuda is not available" in result.stderr


def test_a_gpu_that_is_already_full_gets_one_line(rst, monkeypatch):
    def full(*arguments):
        raise RuntimeError("CUDA error: out of memory\nMore advice")

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("rstcli.parser.pipeline.load_model", full)
    result = rst("parse", "--device", "cuda", input=TEXT)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "out of memory); use --device cpu" in result.stderr
