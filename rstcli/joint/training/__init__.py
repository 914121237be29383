"""Training the joint network, which the bundled models have."""

from rstcli.joint.training.settings import Settings
from rstcli.joint.training.task import make_task

__all__ = ["Settings", "make_task"]
