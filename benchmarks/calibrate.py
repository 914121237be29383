"""Fit a bundled model's calibrators on GUM dev, and write them with its dev scores into its config.

python benchmarks/calibrate.py --gum GUM --model fast
"""

import argparse
from dataclasses import replace
from pathlib import Path

from accuracy import ALGORITHMS, gold_documents

from rstcli.store.folder import BUNDLED_NAMES, find_model, write_config
from rstcli.store.loading import load_model
from rstcli.training.calibration import fit_calibrators
from rstcli.training.dev import try_model


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--gum", type=Path, required=True, help="a checkout of GUM v11")
    options.add_argument("--model", choices=BUNDLED_NAMES, required=True)
    arguments = options.parse_args()
    folder, dev = find_model(arguments.model), gold_documents(arguments.gum, "dev")
    trials = try_model(load_model([folder], "cpu", None), dev, ALGORITHMS, ["plain text", "given EDUs"])
    plain = {trial.algo: trial.figures() for trial in trials if trial.input == "plain text"}
    scores = {
        "on": "GUM v11 dev, plain text, coarse relations",
        "segmentation": float(plain["easy-first"]["Seg"]),
        "full": {algo: float(figures["Full"]) for algo, figures in plain.items()},
    }
    write_config(folder.path, replace(folder.config, scores=scores, calibrators=fit_calibrators(trials)))


if __name__ == "__main__":
    main()
