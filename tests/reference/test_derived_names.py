import re

import pytest

from reference_controller.runtime.names import Names

SUBDOMAIN = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
names = Names()


def test_a_name_that_fits_is_kept():
    assert names.label_value("a" * 63) == "a" * 63
    assert names.indexed("a" * 251, 9) == "a" * 251 + "-9"


def test_names_that_begin_alike_stay_apart():
    one, other = "a" * 252 + "b", "a" * 252 + "c"
    assert names.label_value(one) != names.label_value(other)
    assert names.indexed(one, 0) != names.indexed(other, 0)


@pytest.mark.parametrize("separator", ["-", "."])
def test_derived_names_are_valid_wherever_the_cut_falls(separator):
    for position in range(1, 252):
        name = ("a" * position + separator).ljust(253, "b")
        derived = [(names.label_value(name), 63), (names.generated(name), 63), (names.indexed(name, 10), 253)]
        for value, limit in derived:
            assert SUBDOMAIN.fullmatch(value) and len(value) <= limit
