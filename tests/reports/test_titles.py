"""A title is read alone in a list, without its Rule or its file."""

import re
from collections import Counter

import pytest

from sandbox_conformance.apis import DEFAULT_APIS
from sandbox_conformance.engine.catalog import load_specification

POINTS_BACK = re.compile(
    r"(it|its|they|their|them|this|that|these|those|there|such|both|either|neither|none|another|other|others"
    r"|also|again|then|likewise|and|but|or|so|the (same|former|latter|other))\b",
    re.IGNORECASE,
)
LONGEST = 110


@pytest.fixture(scope="module")
def scenarios():
    return load_specification(DEFAULT_APIS).scenarios


def test_no_title_begins_with_a_word_that_points_back(scenarios):
    assert [f"{each.id}: {each.title}" for each in scenarios if POINTS_BACK.match(each.title)] == []


def test_no_two_scenarios_of_an_api_have_the_same_title(scenarios):
    uses = Counter((each.api, each.title) for each in scenarios)
    repeated = [f"{each.id}: {each.title}" for each in scenarios if uses[each.api, each.title] > 1]
    assert repeated == [], "an Outline's title needs a placeholder that tells its rows apart"


def test_every_title_fits_on_a_line(scenarios):
    assert [each.id for each in scenarios if len(each.title) > LONGEST] == []
