"""An SVG badge with the APIs and the verdict. Only a whole, conformant run is green."""

from html import escape

from . import standing
from .escaping import one_line
from .model import Report

_COLOURS = {"conformant": "#1a7f37", "nonconformant": "#cf222e", "partial": "#9a6700", "undecided": "#6e7781"}


def render(report: Report) -> str:
    label, value = one_line(standing.coverage(report), 60), standing.verdict(report)
    title = escape(one_line(f"{standing.subject(report)} on {label}: {value}"))
    if standing.is_of_reference(report):
        label = f"{standing.REFERENCE} on {label}"
    left, right = (round(6.4 * len(text)) + 14 for text in (label, value))
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" aria-label="{title}">
<title>{title}</title>
<clipPath id="round"><rect width="{left + right}" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)">
<rect width="{left}" height="20" fill="#444d56"/>
<rect x="{left}" width="{right}" height="20" fill="{_COLOURS[standing.result(report)]}"/>
</g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="7" y="14" textLength="{left - 14}">{escape(label)}</text>
<text x="{left + 7}" y="14" textLength="{right - 14}">{value}</text>
</g>
</svg>
"""
