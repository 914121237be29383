"""Training the joint network, which the bundled models have."""

from rstcli.joint.training.settings import JointSections
from rstcli.joint.training.task import make_task

SECTIONS = JointSections

__all__ = ["SECTIONS", "make_task"]
