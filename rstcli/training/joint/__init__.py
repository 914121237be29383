"""Training the joint network, which the bundled models have."""

from rstcli.training.joint.settings import Settings
from rstcli.training.joint.task import make_task

__all__ = ["Settings", "make_task"]
