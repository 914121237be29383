"""Downloads from the Hugging Face hub. What is in the cache is used without touching the network."""

import logging
from pathlib import Path

from rstcli.core.errors import RstError
from rstcli.store.folder import CARD, CONFIG, FORMAT_KEY, GRAPHS, TOKENIZER, WEIGHTS

ENCODER_WEIGHTS = "model.safetensors"

_log = logging.getLogger("rstcli")


def fetch_encoder(name: str, revision: str | None) -> Path:
    """The folder of a pretrained encoder; `name` may be one already."""
    if Path(name).is_dir():
        return Path(name)
    return _fetch(
        name,
        revision,
        [CONFIG, ENCODER_WEIGHTS, TOKENIZER],
        ["tokenizer_config.json", "special_tokens_map.json"],
    )


def fetch_model(name: str, revision: str | None) -> Path:
    try:
        return _fetch(name, revision, [CONFIG, WEIGHTS], [TOKENIZER, CARD, f"{GRAPHS}/*", "*.json"])
    except RstError as error:
        raise RstError(f"there is no folder {name}, and {error}") from None


def cached_encoder(name: str, revision: str | None) -> Path | None:
    return (
        Path(name) if Path(name).is_dir() else _cached(name, revision, [CONFIG, ENCODER_WEIGHTS, TOKENIZER])
    )


def cached_models() -> dict[str, Path]:
    """The models of rst's in the cache, by hub id."""
    from huggingface_hub import constants

    found = {}
    for repository in sorted(Path(constants.HF_HUB_CACHE).glob("models--*")):
        name = repository.name.removeprefix("models--").replace("--", "/", 1)
        folder = _cached(name, None, [CONFIG, WEIGHTS])
        if folder and FORMAT_KEY.encode() in (folder / CONFIG).read_bytes():
            found[name] = folder
    return found


def _cached(name: str, revision: str | None, files: list[str]) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file, revision=revision) for file in files]
    except ValueError:  # not a possible hub id
        return None
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _fetch(name: str, revision: str | None, needed: list[str], optional: list[str]) -> Path:
    if folder := _cached(name, revision, needed):
        return folder
    from huggingface_hub import errors, snapshot_download, utils
    from huggingface_hub.utils.tqdm import disable_progress_bars

    utils.logging.set_verbosity(logging.CRITICAL)
    try:
        with disable_progress_bars():
            files = snapshot_download(name, revision=revision, allow_patterns=needed + optional, dry_run=True)
        if missing := set(needed) - {file.filename for file in files}:
            raise RstError(f"{name} on the hub has no {' or '.join(sorted(missing))}")
        if size := sum(file.file_size or 0 for file in files if file.will_download):
            amount = f"{size / 1e9:.1f} GB" if size > 1e9 else f"{size / 1e6:.1f} MB"
            _log.warning("Downloading %s (%s), once.", name, amount)
        if not _log.isEnabledFor(logging.WARNING):
            disable_progress_bars()
        # The needed files come last, so that finding them in the cache means that the download finished.
        for patterns in ([file.filename for file in files if file.filename not in needed], needed):
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    except RstError:
        raise
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
        raise RstError(f"the hub has no model {name}; check the name, or log in if it is private") from None
    except Exception as error:  # the hub's client lets its HTTP library's many errors through
        cause = (
            error.strerror if isinstance(error, OSError) and error.strerror else "the hub cannot be reached"
        )
        command = f"hf download {name} {' '.join(needed)}" + (f" --revision {revision}" if revision else "")
        raise RstError(
            f"{name} is not downloaded yet and {cause.lower()}; go online once, or run `{command}` elsewhere "
            "and point HF_HOME at a copy of that machine's cache"
        ) from None
    assert folder
    return folder
