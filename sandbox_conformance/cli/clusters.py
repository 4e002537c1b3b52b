"""The `serve` and `setup` commands."""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path

from ..runs.options import one_of
from .listing import chosen_apis


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    serve = add("serve", help="run a cluster for kubectl, until Ctrl-C")
    kinds = one_of("cluster", "embedded", "kwok")
    serve.add_argument(
        "--cluster", type=kinds, default="embedded", metavar="KIND", help="embedded (default) or kwok"
    )
    serve.add_argument(
        "--api", help="the API whose CRDs to install (default: those whose names do not clash)"
    )
    serve.add_argument(
        "--crds",
        type=Path,
        metavar="PATH",
        help="a file or folder with the CRDs to install (default: the suite's)",
    )
    serve.add_argument(
        "--kubeconfig-out", type=Path, required=True, metavar="FILE", help="appears when all is ready"
    )
    serve.set_defaults(command=_serve)
    add("setup", help="install the real control plane for --cluster kwok").set_defaults(command=_setup)


def _serve(arguments: argparse.Namespace) -> int:
    from ..cluster import load_crds, serve
    from ..cluster.crds import caveats
    from ..engine.sharing import apis_without_clashes
    from ..runs.plan import crds_for

    apis = chosen_apis(arguments.api) if arguments.api else apis_without_clashes()
    crds = crds_for(apis, load_crds(arguments.crds) if arguments.crds else ())
    kubeconfig = arguments.kubeconfig_out
    for line in caveats(crds, arguments.cluster):
        print(line)
    print(f"Serving until Ctrl-C. Once the file is there, use: kubectl --kubeconfig={kubeconfig}", flush=True)
    serve(arguments.cluster, crds, kubeconfig)
    return 0


def _setup(arguments: argparse.Namespace) -> int:
    from ..cluster import install

    for name, path in install(functools.partial(print, flush=True)).items():
        print(f"{name}: {path}")
    return 0
