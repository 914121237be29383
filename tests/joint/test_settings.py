from dataclasses import replace

import pytest

from rstcli import RstError
from rstcli.joint.model import JointSettings
from rstcli.store.finding import find_model


@pytest.mark.parametrize(
    "damage", [{"size": "256"}, {"margin": -1}, {"encoder_settings": []}, {"onnx_windows": {"width": 9}}]
)
def test_a_damaged_setting_is_named(damage):
    fast = find_model("fast")
    folder = replace(fast, config=replace(fast.config, network={**fast.config.network, **damage}))
    with pytest.raises(RstError, match=f"config.json are damaged.*{next(iter(damage))}"):
        JointSettings.of(folder)
