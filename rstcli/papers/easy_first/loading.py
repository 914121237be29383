"""Loading a model that has the easy-first paper's network."""

from rstcli.papers.easy_first.network import EasyFirstNetwork, EasyFirstShape
from rstcli.papers.easy_first.scorer import scorers
from rstcli.papers.model import PaperModel, PaperSettings, load_paper_model
from rstcli.store.folder import ModelFolder


def load(folder: ModelFolder, device: str, threads: int) -> PaperModel:
    settings = folder.settings(PaperSettings[EasyFirstShape])
    network = EasyFirstNetwork(settings.shape, settings.inputs, folder.config.labels)
    return load_paper_model(folder, settings, network, scorers, device)
