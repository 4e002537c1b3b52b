"""`review`, `compare` and `spec`: what a reviewer reads."""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path

from ..errors import UsageError
from ..runs.options import DEFAULT_REVIEW_OUT, Options, add_flags, one_of
from .listing import add_sources, read_catalog, read_settings

_SPEC_FOLDER = Path("conformance-spec")
_OUR_PAGE = b'<meta name="generator" content="sandbox-conformance spec">'


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    review = add(
        "review",
        help="run a pull request's base and head, and say what it fixes and what it breaks",
        epilog="Exit codes: 0 no regression, 1 a regression, 2 bad input, 3 no judgement.",
    )
    review.add_argument("base", type=Path, metavar="BASE.yaml", help="the config from before the change")
    review.add_argument("head", type=Path, metavar="HEAD.yaml", help="the config from after it")
    review.add_argument("paths", nargs="*", type=Path, metavar="FEATURE_PATH", help="as for `run`")
    add_flags(review.add_argument, "api", "feature", "only", "claim", "cluster", "kubeconfig", "context")
    add_flags(review.add_argument, "jobs", "repeat", "rbac", "request_delay", "load")
    review.add_argument(
        "--base-report",
        type=Path,
        metavar="FILE",
        help="a report.json that stands for base's run, if its binary, scenarios and settings are the same",
    )
    review.add_argument(
        "--out", type=Path, metavar="DIR", help=f"where the review goes (default: {DEFAULT_REVIEW_OUT})"
    )
    review.set_defaults(command=_review)

    compare = add(
        "compare",
        help="say how two stored reports differ",
        epilog="Exit codes: 0 no regression, 1 a regression, 2 bad input, 3 nothing could be compared.",
    )
    compare.add_argument("base", type=Path, metavar="BASE.json", help="the report from before the change")
    compare.add_argument("head", type=Path, metavar="HEAD.json", help="the report from after it")
    formats = one_of("format", "text", "markdown")
    compare.add_argument("--format", type=formats, default="text", help="text (default) or markdown")
    compare.set_defaults(command=_compare)

    spec = add("spec", help="write the specification as one searchable page")
    add_sources(spec)
    spec.add_argument("--api", help="only this API")
    spec.add_argument(
        "--out",
        type=Path,
        default=_SPEC_FOLDER,
        metavar="DIR",
        help=f"where index.html goes (default: {_SPEC_FOLDER})",
    )
    spec.set_defaults(command=_spec)


def _review(arguments: argparse.Namespace) -> int:
    from ..reports import review_views
    from ..reports.folder import REVIEW, OutputFolder
    from ..runs.endings import interrupting_once
    from ..runs.reviewing import Build, review

    options = Options.read(arguments, arguments.paths)
    base, head = (
        Build(side, dataclasses.replace(options, config=getattr(arguments, side)))
        for side in ("base", "head")
    )
    with interrupting_once(), OutputFolder.open(arguments.out, DEFAULT_REVIEW_OUT, REVIEW) as folder:
        result = review(base, head, folder.path, arguments.base_report)
        review_views.write(folder, result)
    print(review_views.as_text(result, folder.path))
    return result.exit_code


def _compare(arguments: argparse.Namespace) -> int:
    from ..reports.comparison import Comparison
    from ..reports.comparison_views import as_markdown, as_text
    from ..reports.reader import read_whole_report

    comparison = Comparison(read_whole_report(arguments.base), read_whole_report(arguments.head))
    print((as_markdown if arguments.format == "markdown" else as_text)(comparison), end="")
    return comparison.exit_code


def _spec(arguments: argparse.Namespace) -> int:
    from ..reports import spec
    from ..reports.folder import write_whole
    from ..runs.reference import mutants_of

    config, apis = read_settings(arguments)
    catalog = read_catalog(config, arguments.paths, apis)
    if not any(scenario.api in apis for scenario in catalog.scenarios):
        raise UsageError(
            f"{'--api' if arguments.api else config.path}: no scenario in these files is for {apis[0]}"
        )
    page = spec.render(catalog, apis, [each for api in apis for each in mutants_of(api).values()])
    path: Path = arguments.out / "index.html"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or (path.exists() and not _is_ours(path)):
            raise UsageError(f"{path}: this file was not written by `spec`; move it, or choose another --out")
        write_whole(path, page)
    except OSError as error:
        raise UsageError(f"{error.filename or path}: cannot write the page here: {error.strerror}") from None
    print(f"Wrote {path}")
    return 0


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return _OUR_PAGE in file.read(1024)
