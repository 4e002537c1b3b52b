"""Steps on what befalls a node."""

from sandbox_conformance.apis.values import on_a_node
from sandbox_conformance.step_kit import Choice, Chosen, Steps, World, accepts

steps = Steps()

OUTAGE = Choice("outage")


@steps.when("node {word} {outage}")
@accepts(on_a_node)
def befall_node(world: World, node: str, outage: Chosen) -> None:
    """The nodes are a, b and c. A new pod goes to the first that takes pods, and one always must."""
    outage(world, node=node)


@OUTAGE.wording("goes NotReady")
def go_silent(world: World, *, node: str) -> None:
    """Its pods are marked unready, though their containers are not. A deleted one stays terminating."""
    world.on_nodes(world.site.outages.silence(node))


@OUTAGE.wording("is drained")
def drain(world: World, *, node: str) -> None:
    """It is cordoned, and its pods are deleted through the Eviction API."""
    world.on_nodes(world.site.outages.drain(node))


@OUTAGE.wording("vanishes")
def vanish(world: World, *, node: str) -> None:
    """Its pods are marked Failed, and deleted by force."""
    world.on_nodes(world.site.outages.remove(node))


@OUTAGE.wording("recovers")
def recover(world: World, *, node: str) -> None:
    """It is Ready, and takes pods again."""
    world.on_nodes(world.site.outages.recover(node))
