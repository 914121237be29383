"""From model folders to a `Model`, on the back end that suits the device."""

from collections.abc import Sequence

from rstcli.parsing.ensemble import Ensemble
from rstcli.parsing.protocols import Model
from rstcli.runtime.devices import usable_cores
from rstcli.runtime.folder import GRAPHS, ModelFolder
from rstcli.runtime.joint_model import JointModel, JointSettings, tokenizer_path


def runs_on_onnx(folder: ModelFolder) -> bool:
    """On a CPU. Such a model is light enough that short input does not repay a GPU's start-up."""
    return (folder.path / GRAPHS).is_dir()


def fetch_parts(folders: Sequence[ModelFolder]) -> None:
    """Download what the models lack, before several workers would each try to."""
    for folder in folders:
        if folder.config.architecture == "joint":
            tokenizer_path(folder)


def load_model(folders: Sequence[ModelFolder], device: str, threads: int | None) -> Model:
    """No `threads` means all cores."""
    members = [_load_one(folder, device, threads) for folder in folders]
    return members[0] if len(members) == 1 else Ensemble(members)


def _load_one(folder: ModelFolder, device: str, threads: int | None) -> Model:
    if device == "cpu" and runs_on_onnx(folder):
        from rstcli.runtime.onnx_engine import OnnxEngine

        engine = OnnxEngine(folder, threads or usable_cores())
        return JointModel.of(folder, engine, JointSettings.of(folder).onnx_windows)
    if threads:
        import torch

        torch.set_num_threads(threads)
    if folder.config.architecture == "joint":
        from rstcli.runtime.torch_engine import TorchEngine

        return JointModel.of(folder, TorchEngine.load(folder, device))
    from rstcli.runtime.paper_models import load_paper_model

    return load_paper_model(folder, device)
