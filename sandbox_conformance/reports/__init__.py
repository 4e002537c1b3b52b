"""The files that a run writes."""

import json

from . import allure
from .folder import OutputFolder
from .model import Report


def write_progress(folder: OutputFolder, report: Report) -> None:
    folder.write("report.json", json.dumps(report, indent=1, ensure_ascii=False) + "\n")


def write_reports(folder: OutputFolder, report: Report) -> None:
    write_progress(folder, report)
    allure.write(folder, report)
