"""Loading a model that has the easy-first paper's network."""

from rstcli.papers.easy_first.network import EasyFirstNetwork, EasyFirstShape
from rstcli.papers.easy_first.scorer import scorers
from rstcli.papers.inputs import InputSizes
from rstcli.papers.model import PaperModel, load_paper_model
from rstcli.store.folder import ModelConfig, ModelFolder


def load(folder: ModelFolder, device: str, threads: int) -> PaperModel:
    return load_paper_model(folder, device, _build, scorers)


def _build(config: ModelConfig, sizes: InputSizes) -> EasyFirstNetwork:
    return EasyFirstNetwork(EasyFirstShape(**config.network["shape"]), sizes, config.labels)
