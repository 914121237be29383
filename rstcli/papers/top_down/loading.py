"""Loading a model that has the top-down paper's networks."""

from rstcli.papers.inputs import InputSizes
from rstcli.papers.model import PaperModel, load_paper_model
from rstcli.papers.top_down.network import TopDownNetwork, TopDownShape
from rstcli.papers.top_down.scorer import scorers
from rstcli.store.folder import ModelConfig, ModelFolder


def load(folder: ModelFolder, device: str, threads: int) -> PaperModel:
    return load_paper_model(folder, device, _build, scorers)


def _build(config: ModelConfig, sizes: InputSizes) -> TopDownNetwork:
    return TopDownNetwork(TopDownShape(**config.network["shape"]), sizes, config.labels, config.granularities)
