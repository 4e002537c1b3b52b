"""A review as text for the terminal, as a comment for the pull request, and as a page."""

from pathlib import Path

from . import markdown, pages, text
from .escaping import markdown_code, markdown_text, one_line
from .folder import COMMENT, REVIEW_PAGE, OutputFolder
from .review import CATEGORIES, Category, Conclusion, Review

MEANINGS: dict[Category, str] = {
    "regressed": "Head fails these more often than base, beyond what luck explains.",
    "not judged": "A regression cannot be ruled out.",
    "accepted": "Head's config accepts these changes as intended.",
    "fixed": "These fail in base, and always passed in head.",
    "unsteady": "The outcome varies from play to play, and the builds' rates are too close to tell apart.",
    "still failing": "These fail in both.",
    "not compared": "One build or both gave no outcome to compare.",
    "still passing": "These pass in both.",
}
_WITH_A_CAUSE: tuple[Category, ...] = ("regressed", "not judged", "accepted")
_IN_A_LINE: tuple[Category, ...] = ("fixed", "unsteady")
_IDS_IN_A_COMMENT = 150


def write(folder: OutputFolder, review: Review) -> None:
    folder.write(COMMENT, as_markdown(review))
    folder.write(REVIEW_PAGE, as_page(review))


def headline(review: Review) -> str:
    return {0: "No regression found", 1: "Regression", 3: "No judgement"}[review.exit_code]


def counts(review: Review) -> str:
    return (
        ", ".join(f"{len(review.of(each))} {each}" for each in CATEGORIES if review.of(each))
        or "no scenarios"
    )


def rates(finding: Conclusion) -> str:
    return f"base {finding.base}; head {finding.head}"


def as_text(review: Review, folder: Path) -> str:
    blocks = [[f"Base: {text.build(review.base)}", f"Head: {text.build(review.head)}"]]
    blocks.append([f"Warning: {one_line(line, 1000)}" for line in review.warnings])
    for category in CATEGORIES[:-1]:
        if findings := review.of(category):
            blocks.append([f"{category.capitalize()} ({len(findings)})", *map(_as_lines, findings)])
    places = f"Review: {folder / REVIEW_PAGE}, and {folder / COMMENT}"
    blocks.append([f"{headline(review)}: {counts(review)}", places])
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _as_lines(finding: Conclusion) -> str:
    name = f"  {one_line(finding.entry['id'])}"
    if not finding.differs:
        return name
    lines = (f"    {label + ':':10}{one_line(value)}" for label, value in _details(finding).items())
    return "\n".join([f"{name}: {one_line(finding.entry['title'])}", *lines])


def as_markdown(review: Review) -> str:
    blocks = [
        f"## {('✅', '❌', '', '❔')[review.exit_code]} {headline(review)}",
        f"Scenarios: {counts(review)}.",
        *map(markdown.warning, review.warnings),
    ]
    for category in _WITH_A_CAUSE:
        items = [
            (each.entry["id"], markdown.item(each.entry, _details(each))) for each in review.of(category)
        ]
        blocks += markdown.section(category.capitalize(), items, detailed=10)
    for category in _IN_A_LINE:
        items = [(each.entry["id"], _as_item(each)) for each in review.of(category)]
        blocks += markdown.section(category.capitalize(), items, detailed=15)
    if failing := review.of("still failing"):
        names = [markdown_code(each.entry["id"]) + " (differently)" * each.differs for each in failing]
        listed = ", ".join(names[:_IDS_IN_A_COMMENT]) + ", and more" * (len(names) > _IDS_IN_A_COMMENT)
        blocks.append(f"<details><summary>Still failing ({len(failing)})</summary>\n\n{listed}\n\n</details>")
    blocks += [
        markdown.builds(review.base, review.head),
        f"`{REVIEW_PAGE}` shows each difference side by side.",
    ]
    return "\n\n".join(blocks) + "\n"


def _as_item(finding: Conclusion) -> str:
    title = markdown_text(finding.entry["title"], 200)
    return f"- {markdown_code(finding.entry['id'])} {title} ({rates(finding)})"


def as_page(review: Review) -> str:
    groups = {category: review.of(category) for category in CATEGORIES if review.of(category)}
    values = {"headline": headline(review), "meanings": MEANINGS, "rates": rates}
    return pages.render("review.html", review=review, groups=groups, **values)


def _details(finding: Conclusion) -> dict[str, str]:
    details = {"Plays": rates(finding), "Reason" if finding.category == "accepted" else "Note": finding.note}
    if finding.category in _WITH_A_CAUSE and finding.head.runs:
        details |= text.gist(finding.head.worst[1])
    return {label: value for label, value in details.items() if value}
