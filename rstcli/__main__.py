"""The start of the `rst` process. It imports little, so that even an early Ctrl-C is a quiet one."""

import gc
import os
import sys


def main() -> None:
    try:
        _fill_closed_streams()
        # numpy does no heavy work here, and its BLAS would start a spinning thread for every core.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Documents are many small objects in no cycles, which the collector would keep searching in vain.
        gc.set_threshold(50_000)
        from rstcli.cli.app import app

        gc.freeze()
        app()
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:  # commands report their own, so it was help that could not be written
        print(f"error: stdout: cannot write it: {str(error.strerror).lower()}", file=sys.stderr, flush=True)
        os._exit(1)
    finally:
        gc.freeze()  # or the interpreter would search all that was loaded, several times, as it ends


def _fill_closed_streams() -> None:
    """Or else the next file opened would take a stream's number, and `print` would mix stderr into stdout.

    The stand-in for stdout cannot be written to, so that lost output is still an error.
    """
    for name, access, mode in (
        ("stdin", os.O_RDONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="backslashreplace"))


if __name__ == "__main__":
    main()
