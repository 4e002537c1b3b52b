"""The files that a run writes."""

import json

from . import badge, junit, markdown, pages
from .folder import OutputFolder
from .model import Report


def write_progress(folder: OutputFolder, report: Report, indent: int | None = None) -> None:
    """Writes report.json, by default unindented: it is rewritten every second, and indenting is slow."""
    folder.write("report.json", json.dumps(report, indent=indent, ensure_ascii=False) + "\n")


def write_reports(folder: OutputFolder, report: Report) -> None:
    write_progress(folder, report, indent=1)
    folder.write("report.html", pages.render_report(report))
    folder.write("junit.xml", junit.render(report))
    folder.write("summary.md", markdown.render(report))
    folder.write("badge.svg", badge.render(report))
