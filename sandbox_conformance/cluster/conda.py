"""A program that installs conda-forge packages: `conda.py PREFIX CACHE SPEC...`.

It is a process of its own because py-rattler's threads can abort an interpreter that is shutting down.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, cache: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


def main() -> int:
    prefix, cache, *specs = sys.argv[1:]
    try:
        asyncio.run(install(Path(prefix), Path(cache), specs))
    except Exception as error:  # rattler's errors share no base class.
        print(error, file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    os._exit(main())
