"""Loading a model that has the top-down paper's networks."""

from rstcli.papers.model import PaperModel, PaperSettings, load_paper_model
from rstcli.papers.top_down.network import TopDownNetwork, TopDownShape
from rstcli.papers.top_down.scorer import scorers
from rstcli.store.folder import ModelFolder


def load(folder: ModelFolder, device: str, threads: int) -> PaperModel:
    settings = folder.settings(PaperSettings[TopDownShape])
    network = TopDownNetwork(
        settings.shape, settings.inputs, folder.config.labels, folder.config.granularities
    )
    return load_paper_model(folder, settings, network, scorers, device)
