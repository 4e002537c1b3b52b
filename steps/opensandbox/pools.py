"""Steps on a Pool."""

from sandbox_conformance.step_kit import Ref, World

from ..warm_pools import STOCK, fill


@STOCK.wording("ready pod(s)", "opensandbox")
def with_ready_pods(world: World, *, ref: Ref, count: int, table: dict[str, str]) -> None:
    """Unless the table says otherwise, it stays at that size, and so has none to spare once they are held."""
    world.edit.make([ref], {"buffer": f"0 to {count}", "size": str(count), **table})
    fill(world, ref, count, "idle pod")
    world.rest()  # or the controller may not have seen that all are ready
