"""What a row of a field table means, and which rows are refused."""

import pytest

from sandbox_conformance.apis import ADAPTERS, PODS
from sandbox_conformance.cluster import load_crds
from sandbox_conformance.engine.field_tables import FieldCheck, FieldTable
from sandbox_conformance.engine.served_kinds import ServedKinds
from sandbox_conformance.errors import UsageError
from sandbox_conformance.kube import paths

ADAPTER = ADAPTERS["opensandbox"]
SCHEMA = ServedKinds(ADAPTER, []).schema(PODS)
POD = {
    "metadata": {"name": "p", "generation": 1, "labels": {"on": "True", "v": "1.10", "word": "(absent)"}},
    "spec": {"hostPID": True, "containers": [{"name": "p", "resources": {"requests": {"cpu": "500m"}}}]},
}


@pytest.mark.parametrize(
    ("key", "fitting", "unfitting"),
    [
        ("metadata.labels.on", "True", "true"),
        ("metadata.labels.on", '"True"', "False"),
        ("metadata.labels.v", "1.10", "1.1"),
        ("metadata.labels.word", '"(absent)"', "(absent)"),
        ("metadata.labels.none", "(absent)", '""'),
        ("metadata.labels.none", "null", "(present)"),
        ("metadata.labels", "{v: 1.10, none: (absent)}", "{v: 1.10, on: (absent)}"),
        ("metadata.annotations", "{a: (absent)}", "{}"),
        ("metadata.labels", "{}", "[]"),
        ("metadata.generation", "1", "true"),
        ("metadata.generation", "(one of 2, 1)", "(one of 2, (absent))"),
        ("metadata.generation", "(not 2)", "(not 1)"),
        ("metadata.generation", "(in turn 1)", "(in turn 1, 1)"),
        ("spec.hostPID", "true", "1"),
        ("spec.hostNetwork", "false", "(present)"),
        ("spec.automountServiceAccountToken", "(one of true, (absent))", "false"),
        ("spec.containers", "[{name: p}]", "[{name: p}, {name: q}]"),
        ("spec.containers", "(present)", "[]"),
        ("spec.containers[0].resources.requests.cpu", "0.5", "5"),
        ("spec.containers[0].name", "(same as metadata.name)", "(same as metadata.labels.v)"),
        ("spec.hostname", "(not (same as metadata.name))", "(same as spec.subdomain)"),
        ("metadata.name", "(not (same as metadata.labels.v))", "(not (same as spec.subdomain))"),
    ],
)
def test_a_value_fits_or_does_not(key, fitting, unfitting):
    def difference(text):
        table = FieldTable(ADAPTER, PODS, {key: text}, sets=False)
        return FieldCheck(table, SCHEMA, lambda state: None).differences(None, [POD])[0]

    assert difference(fitting) == ""
    assert difference(unfitting)


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("metadata.labels.a", "no", "no"),
        ("metadata.labels", "{a: 1.10}", {"a": "1.10"}),
        ("spec.containers[0].args", "[sleep, 3600]", ["sleep", "3600"]),
        ("spec.priority", "3", 3),
        ("spec.hostPID", "true", True),
    ],
)
def test_a_field_that_holds_text_gets_it_as_typed(key, text, value):
    made = FieldTable(ADAPTER, PODS, {key: text}, sets=True).applied({}, SCHEMA, None)
    assert paths.read(made, paths.parse(key)) == value


HAS = 'Then sandbox "a" never has the fields\n'
MAKES = 'When direct sandbox "a" asks for 1 pod\n'


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        (HAS + "| status.phaze | Failed |", "unknown field 'phaze'; the nearest is 'phase'.*--crds"),
        (HAS + "| status.phase | Succeeded |", "'Succeeded' cannot occur here"),
        (HAS + '| status.ready | "2" |', "type is integer"),
        (HAS + "| status | {redy: 1} |", "unknown field 'redy'"),
        (HAS + "| status.conditions.status | x |", "conditions is a list"),
        (HAS + "| status.conditions[typ=Ready] | (present) |", "unknown field 'typ'"),
        (HAS + "| status.phase[0] | x |", "phase is no list"),
        (HAS + "| metadata.labels.example.com/team | x |", "a key that holds dots"),
        (HAS + "| metadata.finalizers[+] | x |", "reads none"),
        (HAS + "| spec.poolRef | * |", "put it in quotes"),
        (HAS + "| spec.poolRef | a #1 |", "for a comment"),
        (HAS + "| spec.poolRef | |", "no value"),
        (HAS + "| spec.poolRef | (absnt) |", "in parentheses, write"),
        (HAS + "| spec.poolRef | (same as metadata.nam of the pool) |", "unknown field 'nam'"),
        (HAS + "| spec.poolRef | (same as metadata.name of it) |", "names no object"),
        (HAS + "| spec.poolRef | (same as spec.poolRef) |", "same as itself"),
        (HAS + "| spec.poolRef | (same as metadata.name of every pool) |", "name one object"),
        (HAS + "| spec.poolRef | (in turn a, b) |", 'is for "has the fields"'),
        ("Then the pool has no pod\n| spec.hostname | x |", "there is none"),
        (HAS, "asserts nothing without a table"),
        ("Then that pod has the fields\n| spec.hostnme | x |", "nearest is 'hostname'"),
        ("Then the pool has 1 pod\n| spec.hostnme | x |", "nearest is 'hostname'"),
        ('Then Configmap "a" goes away', "unknown kind 'Configmap'; the nearest is 'ConfigMap'"),
        ("Then no idle pod never has the fields\n| spec.hostname | x |", '"every" in place of "no"'),
        (MAKES + "| spec.template.spec.hostnme | x |", "nearest is 'hostname'"),
        (MAKES + "| spec.replicas | many |", "type is integer"),
        (MAKES + "| spec.replicas | (not 1) |", "checked, but not set"),
        (MAKES + "| metadata.name | b |", "own words"),
        (MAKES + "| expirs | never |", "unknown table key 'expirs'; the nearest is 'expires'"),
        (MAKES + "| policy | Release |", "is for tasks"),
        ("When no idle pod is deleted", "nothing to act on"),
        ("When the pool is deleted\n| propagation | orphan |", "write Background, Foreground or Orphan"),
        ("When every write to delete a pod is refused by a quota", "only a write that creates"),
        ("When node d is drained", "write a, b or c"),
        ("Then the pool holds 1 pod", "cannot be said of the pool"),
        ("Then the pool has at least 0 pods", "cannot fail"),
        ("Then the controller sends 2 writes to the pool", '"at most"'),
        ("Then the controller sends no write to publish a grant", "only a fault"),
    ],
)
def test_a_step_that_cannot_be_meant_is_refused_with_its_line(lint, steps, why):
    with pytest.raises(UsageError, match=rf"mine\.feature:5: .*{why}"):
        lint(steps)


def test_the_users_crds_say_which_paths_there_are(lint):
    crds = load_crds(ADAPTER.fixtures / "crds")
    for crd in crds:
        status = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]["properties"]
        status["ours"] = status.pop("observedGeneration")
    assert lint(HAS + "| status.ours | 1 |", crds=crds)
    assert lint('Then sandbox "a" reports on its latest generation', crds=crds)
    with pytest.raises(UsageError, match="unknown field 'observedGeneration'") as refusal:
        lint(HAS + "| status.observedGeneration | 1 |", crds=crds)
    assert "--crds" not in str(refusal.value)
