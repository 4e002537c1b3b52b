import json

import pytest

from sandbox_conformance.errors import UsageError
from sandbox_conformance.reports import badge, junit, markdown, pages, reader


def test_a_report_of_format_1_always_opens(stored_path, command):
    report = reader.read_report(stored_path)
    for render in (pages.render_report, junit.render, markdown.render, badge.render):
        assert "nonconformant" in render(report)
    code, out, _ = command("compare", stored_path, stored_path)
    assert code == 0
    assert "1 still failing, 2 still passing" in out


def test_unknown_keys_a_byte_order_mark_and_a_folder_are_accepted(stored, tmp_path):
    stored["later"] = stored["scenarios"][0]["later"] = stored["implementation"]["later"] = {"any": [1]}
    (tmp_path / "report.json").write_text(json.dumps(stored, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert reader.read_report(tmp_path) == stored


def test_a_report_cut_anywhere_is_called_cut_off(stored_path, tmp_path):
    whole = stored_path.read_text().rstrip()
    for length in (*range(1, len(whole), 97), len(whole) - 1):
        (tmp_path / "report.json").write_text(whole[:length])
        with pytest.raises(UsageError, match="cut off"):
            reader.read_report(tmp_path)


BAD = {
    "empty": (lambda report: "", "empty"),
    "html": (lambda report: "<!doctype html>", "not valid JSON"),
    "array": (lambda report: [], "not a report"),
    "foreign": (lambda report: {"name": "a package"}, "not a report"),
    "foreign-with-a-version": (lambda report: {"schemaVersion": 1}, "not a valid report"),
    "newer": (lambda report: {**report, "schemaVersion": 2}, "format 2 is newer"),
    "nan": (lambda report: {**report, "seconds": float("nan")}, "NaN"),
    "wrong-type": (lambda report: {**report, "scenarios": [1] * 100_000}, "scenarios[0]: must be of type"),
    "twice": (lambda report: {**report, "scenarios": report["scenarios"] * 2}, "appears 2 times"),
    "deep": (lambda report: "[" * 60 + "]" * 60, "limit of 50 levels"),
    "very-deep": (lambda report: "[" * 10**6, "limit of 50 levels"),
    "many": (lambda report: {**report, "more": [0] * 500_000}, "limit of 500,000"),
    "large": (lambda report: " " * (reader.MAX_BYTES + 1), "limit of 16 MiB"),
}


@pytest.mark.parametrize(("spoil", "cause"), BAD.values(), ids=BAD)
def test_a_bad_report_is_refused_in_one_line(stored, stored_path, tmp_path, command, spoil, cause):
    content, path = spoil(stored), tmp_path / "bad.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    code, out, error = command("compare", stored_path, path)
    assert (code, out) == (2, "")
    assert error.startswith(f"{path}: ") and error.count("\n") == 1
    assert cause in error.removeprefix(str(path))
