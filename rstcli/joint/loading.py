"""From a joint model's folder to a `Model`, on the engine that suits the device."""

from rstcli.joint.model import JointModel, JointSettings, tokenizer_path
from rstcli.store.folder import GRAPHS, ModelFolder


def runs_on_onnx(folder: ModelFolder) -> bool:
    return (folder.path / GRAPHS).is_dir()


def prepare(folder: ModelFolder) -> None:
    tokenizer_path(folder)


def load(folder: ModelFolder, device: str, threads: int) -> JointModel:
    if device == "cpu" and runs_on_onnx(folder):
        from rstcli.joint.onnx_engine import OnnxEngine

        return JointModel.of(folder, OnnxEngine(folder, threads), JointSettings.of(folder).onnx_windows)
    from rstcli.joint.torch_engine import TorchEngine

    return JointModel.of(folder, TorchEngine.load(folder, device))
