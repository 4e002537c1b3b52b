"""Bugs in the answer to a watch that ends or expires. Each API declares them as mutants of its own."""

import asyncio
from contextlib import suppress

from typing_extensions import override

from ..runtime.errors import ApiError
from ..runtime.informer import Informer
from ..runtime.objects import KubeObject


class ResumesExpired(Informer[KubeObject]):
    """A 410 is taken for a broken connection, so the watch is resumed from the expired version for ever."""

    @override
    def lost_position(self, error: ApiError) -> bool:
        return False


class WatchesOnce(Informer[KubeObject]):
    """After its first watch of a kind has ended, the controller hears no more of that kind."""

    @override
    async def watch(self) -> None:
        with suppress(ApiError):
            await super().watch()
        await asyncio.Event().wait()
