"""The pages as a reader meets them: those of a real failing run, its review, and the specification."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from sandbox_conformance.cli import main
from sandbox_conformance.reports import pages, review_views
from sandbox_conformance.reports.review import Review

from .browser import browser  # noqa: F401

FAILING = "as-stale-lost-sandbox"
CARD = f"#why-{FAILING}"
PAGES = ["report.html", "review.html", "index.html"]
DESKTOP, PHONE = 1280, 390


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A failure, a pass that is listed as a known failure, a pass with a measurement, and a skip."""
    folder = tmp_path_factory.mktemp("pages")
    known = {"scenario": "as-stale-claim", "invariant": "one-sandbox-per-claim", "reason": "Long mended"}
    (folder / "config.yaml").write_text(yaml.safe_dump({"knownFailures": [known]}))
    only = [f"--only={name}" for name in ("as-stale-claim", FAILING, "as-lag-burst", "as-upgrade-labels")]
    options = ["--config=config.yaml", "--mutant=reservation-is-unguarded", "--out=.", *only]
    done = subprocess.run(
        [sys.executable, "-m", "sandbox_conformance", "run", *options], cwd=folder, check=False
    )
    assert done.returncode == 1
    head = json.loads((folder / "report.json").read_text())
    before = [{**each, "outcome": "passed"} if each["id"] == FAILING else each for each in head["scenarios"]]
    base = {
        **head,
        "scenarios": [{k: v for k, v in each.items() if k != "coreInvariants"} for each in before],
    }
    (folder / "review.html").write_text(
        review_views.as_page(Review([(".", base)] * 6, [(".", head)] * 6, {}))
    )
    assert main(["spec", f"--out={folder}"]) == 0
    return folder


@pytest.fixture(params=[DESKTOP, PHONE])
def width(request):
    return request.param


@pytest.fixture
def tab(browser, width):  # noqa: F811
    browser.resize(width)
    return browser


on_a_phone = pytest.mark.parametrize("width", [PHONE])
on_a_desktop = pytest.mark.parametrize("width", [DESKTOP])


@pytest.fixture
def open_report(tab, tmp_path):
    def open_(report):
        path = tmp_path / "report.html"
        path.write_text(pages.render_report(report), encoding="utf-8")
        tab.open(path)
        return path

    return open_


@pytest.mark.parametrize("page", [*PAGES, f"evidence/{FAILING}[reservation-is-unguarded]/index.html"])
def test_no_page_scrolls_sideways_or_loads_anything(tab, out, width, page):
    tab.open(out / page)
    tab.of_all("details", "open = true")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert max(tab.of_all("td, .pill", "getBoundingClientRect().right"), default=0) <= width
    tab.assert_self_contained(out / page)


@on_a_desktop
@pytest.mark.parametrize("page", PAGES)
def test_every_count_opens_a_list_of_that_length(tab, out, page):
    tab.open(out / page)
    links = tab.evaluate("""[...document.querySelectorAll('main a[href^="#q="]')].map((link) => {
        link.click();
        return [link.textContent, document.querySelectorAll('[data-item]:not([hidden])').length];
    })""")
    counts = [(int(words.split()[0]), listed) for words, listed in links if words.split()[0].isdecimal()]
    assert len(counts) > 1 and [pair for pair in counts if pair[0] != pair[1]] == []


@on_a_desktop
def test_a_feature_lists_the_scenarios_that_it_counts(tab, open_report, make_entry, make_report):
    entries = [
        make_entry("failed", "breach", features=["rebind"], coreInvariants=["one-holder"]),
        make_entry("passed", "a-failed-pod-in-core", features=["core"]),
        make_entry("failed", "of-two", features=["rebind", "tasks"], deciding=False),
    ]
    core = {"api": "opensandbox", "name": "core", "summary": "", "claimed": True, "support": "unsupported"}
    core |= {"passed": 1, "failed": 1, "total": 2, "scenarios": ["breach", "a-failed-pod-in-core"]}
    open_report(make_report(*entries, features=[core]))
    tab.click("#features .name a")
    assert tab.visible() == tab.search("Core FAILED") == ["scenario-breach"]
    assert len(tab.search("core")) == 2


def test_the_failure_behind_the_verdict_comes_first_and_is_unfolded(tab, out):
    tab.open(out / "report.html")
    assert tab.of("h1", "textContent") == "nonconformant"
    headings = [" ".join(each.split()) for each in tab.of_all("h2", "textContent")]
    assert headings[:2] == ["Failures behind the verdict 1", "Known failures to update in the config 1"]
    assert tab.is_on_screen(f"{CARD} dd")
    shown = tab.of(CARD, "innerText")
    assert 'metadata.ownerReferences: "SandboxWarmPool pool" -> "SandboxClaim a"' in shown
    assert re.search(r'sandbox "m\d" pool-\w+', shown)
    assert re.search(r"features/agent-sandbox/unreliable-api.feature:\d+", shown)


def test_the_timeline_opens_at_the_breaking_write_beside_its_names(tab, out, width):
    tab.open(out / "report.html")
    tab.of(f"{CARD} .timeline", "scrollIntoView()")
    tab.settle()
    name, ring = (tab.of(f"{CARD} {each}", "getBoundingClientRect().toJSON()") for each in (".name", ".ring"))
    assert 0 < name["left"] < name["right"] < ring["left"] < ring["right"] < width
    assert tab.is_on_screen(f"{CARD} .name")


def test_the_timeline_is_read_by_keyboard(tab, out):
    tab.open(out / "report.html")
    tab.of(f"{CARD} .more summary", "focus()")
    readings = []
    for key in ("Tab", "ArrowRight", "ArrowDown", "ArrowDown"):
        tab.press(key)
        readings.append(tab.of(f"{CARD} .reading", "textContent"))
    assert [each.partition(",")[0] for each in readings] == [
        "steps",
        "steps",
        "fault 1 fired 1\u00d7",
        "claim a",
    ]
    assert readings[0].endswith("1 Given a pool with 2 ready members") and "held back" in readings[2]
    tab.press("Tab")
    assert not tab.evaluate("!!document.activeElement.closest('.lanes')")


@pytest.mark.parametrize("page", PAGES[:2])
def test_a_failure_is_copied_as_a_bug_report(tab, out, page):
    tab.open(out / page)
    tab.evaluate("navigator.clipboard.writeText('')")
    tab.of("[data-copy]", "focus()")
    tab.press("Enter")
    copied = tab.evaluate("navigator.clipboard.readText()")
    wanted = [
        "A claim never owns two sandboxes",
        "sha256:",
        "watch of claims is held back",
        "claim a owns the",
    ]
    wanted += ["metadata.ownerReferences", "# Step 5\n# kubectl delete sandboxes pool-", f"--only={FAILING}"]
    wanted += ["base passed 6 of 6; head failed 6 of 6"] * (page == "review.html")
    assert [words for words in wanted if words not in copied] == []
    manifests = re.search(r"```yaml\n(.*?)```", copied, re.DOTALL)[1]
    kinds = [each["kind"] for each in yaml.safe_load_all(manifests)]
    assert (
        kinds == ["SandboxTemplate", "SandboxWarmPool", "SandboxClaim"] and "schedulerName" not in manifests
    )


@on_a_desktop
def test_without_a_clipboard_the_bug_report_is_selected(tab, out):
    tab.open(out / "report.html")
    tab.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    tab.click("[data-copy]")
    assert "### Manifests" in tab.evaluate("getSelection().toString()")


def test_evidence_opens_as_a_page_and_back_returns_to_the_card(tab, out):
    tab.open(out / "report.html")
    link = f"{CARD} a[href$='history.jsonl']"
    tab.load(lambda: tab.click(link))
    assert tab.is_on_screen("[id='history.jsonl'] h2")
    assert "SandboxClaim a" in tab.of("[id='history.jsonl']", "innerText")
    tab.send("Runtime.evaluate", expression="history.back()")  # the page may be gone before it answers
    tab.wait_for("location.pathname.endsWith('report.html') && document.readyState == 'complete'")
    assert tab.is_on_screen(link)


@pytest.mark.parametrize(("page", "words"), [("report.html", "claim"), ("index.html", "pod")])
def test_a_search_shows_its_first_result_and_back_returns_to_the_place(tab, out, page, words):
    tab.open(out / page)
    tab.evaluate("scrollTo(0, 900)")
    assert len(tab.search(words)) > 2
    assert tab.is_on_screen("[data-item]:not([hidden])")
    tab.press("Tab")
    assert tab.evaluate(
        "document.activeElement.closest('[data-item]') == document.querySelector('[data-item]:not([hidden])')"
    )
    tab.back()
    assert tab.evaluate("[scrollY, document.querySelector('#search').value]") == [900, ""]


def test_back_returns_the_keyboard_to_its_link(tab, out):
    tab.open(out / "report.html")
    tab.of("#features .count", "focus()")
    tab.press("Enter")
    tab.back()
    assert tab.is_on_screen("#features .count:focus")


def test_back_from_an_explanation_returns_to_the_results(tab, out):
    tab.open(out / "report.html", "#q=failed")
    tab.press("Tab")
    tab.press("Enter")
    tab.click(f"#scenario-{FAILING} a[href^='#why']")
    assert tab.is_on_screen(f"{CARD} summary")
    tab.back()
    assert tab.visible() == [f"scenario-{FAILING}"] and tab.of(f"#scenario-{FAILING}", "open")


@on_a_desktop
@pytest.mark.parametrize("fragment", ["#why-%zz", "#q=%zz", "#why-as-stale-claim"])
def test_any_address_opens(tab, out, fragment):
    tab.open(out / "report.html", fragment)
    assert tab.of("#why-as-stale-claim", "open") == fragment.endswith("claim")
    tab.assert_self_contained(out / "report.html")


@on_a_desktop
def test_the_five_behaviours_are_found_by_name(tab, out):
    tab.open(out / "report.html")
    assert tab.search("Ready lag") == ["scenario-as-lag-burst"]
    assert tab.search("rebind after deletion") == []
    assert "This run has no scenario with that feature" in tab.of("main", "innerText")
    tab.open(out / "index.html")
    examples = {
        "rebind after deletion": "rebind-deleted-pod",
        "scale-down gating": "scale-down-then-same-pod",
        "label rollback": "label-rollback-one-of-three",
        "63-character names": "long-name-direct.63",
        "ready lag": "lag-burst",
    }
    assert tab.of_all("#behaviours b", "textContent") == list(examples)
    for behaviour, scenario in examples.items():
        assert set(tab.search(behaviour)) & {f"scenario-{each}" for each in examples.values()} == {
            f"scenario-{scenario}"
        }


@on_a_desktop
def test_a_histogram_names_its_api_and_its_limits(tab, out):
    tab.open(out / "report.html")
    shown = tab.of(".plots figure", "textContent")
    assert "agent-sandbox" in shown and "limit 6s" in shown and "limit 10s" in shown


def test_the_review_sets_base_and_head_side_by_side_where_there_is_room(tab, out, width):
    tab.open(out / "review.html")
    assert tab.of_all(".side h3", "innerText") == [
        "Base passed 6 of 6",
        "Head failed 6 of 6, broke core 6 of 6",
    ]
    assert len(set(tab.of_all(".side", "offsetTop"))) == (1 if width == DESKTOP else 2)


@pytest.mark.parametrize(
    "step", ['And the pod of sandbox "a" is deleted', '  When the pod of sandbox "of-my-own" is deleted']
)
def test_a_pasted_step_finds_its_definition(tab, out, step):
    tab.open(out / "index.html")
    tab.search(step)
    tab.press("Enter")
    tab.press("Enter")
    assert tab.of("tr:focus code", "textContent") == "{objects} is/are deleted"
    assert tab.is_on_screen("tr:focus")


def test_a_step_links_to_its_definition_and_back_returns_to_the_scenario(tab, out):
    tab.open(out / "index.html", "#scenario-as-lag-burst")
    tab.click("#scenario-as-lag-burst li:last-child a.step")
    assert "P50 under {int}" in tab.of("tr:focus", "innerText") and tab.of("tr:focus", "id").startswith(
        "agent-"
    )
    tab.back()
    assert tab.is_on_screen("#scenario-as-lag-burst summary")


@on_a_desktop
def test_the_specification_is_searched_by_mutant_and_by_link(tab, out):
    tab.open(out / "index.html")
    everything = tab.visible()
    assert "scenario-label-rollback-one-of-three" in tab.search("no-rollback-after-failed-label")
    found = tab.search("pull/589")
    assert "scenario-as-stale-expiry" in found and "scenario-as-stale-claim" not in found
    tab.click("nav a[href$=invariants]")
    assert tab.visible() == everything


@on_a_phone
@pytest.mark.parametrize(
    ("page", "part"), [("index.html", "agent-sandbox-steps"), ("report.html", "all-features")]
)
def test_the_contents_are_at_hand_anywhere_on_a_phone(tab, out, page, part):
    tab.open(out / page)
    tab.evaluate("scrollTo(0, 1500)")
    tab.click("#menu")
    tab.click(f"nav a[href='#{part}']")
    assert tab.is_on_screen(f"#{part}") and tab.is_on_screen("#search")


@on_a_desktop
def test_a_report_of_the_first_format_is_drawn_in_either_colour_scheme(tab, open_report, stored):
    open_report(stored)
    for selector in ("#features", ".lanes .held", ".lanes .hit", ".lanes .ring", ".histogram rect"):
        assert tab.of(selector, "getBoundingClientRect().width") > 0
    colours = set()
    for scheme in ("dark", "light"):
        tab.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        colours.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


@on_a_desktop
def test_hostile_text_is_shown_and_does_nothing(tab, open_report, hostile):
    path = open_report(hostile)
    assert "<script>document.title='owned'</script>" in tab.evaluate("document.body.innerText")
    assert tab.evaluate("document.title") != "owned"
    tab.assert_self_contained(path)
