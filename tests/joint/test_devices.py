import sys

from rstcli.store import devices
from rstcli.store.devices import choose_device


def test_without_torch_auto_takes_the_cpu_beside_a_gpu_driver(monkeypatch):
    monkeypatch.setattr(devices, "gpu_may_be_present", lambda: True)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert choose_device("auto") == "cpu"
