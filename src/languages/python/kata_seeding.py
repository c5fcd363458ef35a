"""Makes the random generators of libraries start each case in the same state."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# By module. Seeding takes longer than a typical call, so only the modules that a solution imports are seeded.
seed_functions: dict[str, Callable[[int], object]] = {}
# One for each generator that this case has created without a seed.
issued_seeds: list[int] = []


class Seeding:
    # Whether this case has yet to be seeded, because its function can reach a generator only by importing it.
    is_deferred = False


def seed_generators() -> None:
    Seeding.is_deferred = False
    issued_seeds.clear()
    for seed in seed_functions.values():
        seed(0)


def issue_seed(_bit_count: int = 0) -> int:
    """Stands for the operating system's entropy."""
    issued_seeds.append(len(issued_seeds) + 1)
    return issued_seeds[-1]


def register_generator(name: str) -> None:
    """Seeds the module `name`, which is `random` or `numpy.random`, now and before each later case."""
    module: Any = sys.modules.get(name)
    if name in seed_functions or not hasattr(module, "Random" if name == "random" else "bit_generator"):
        return
    if name == "random":
        original_seed = module.Random.seed

        def seed(generator: object, a: object = None, version: int = 2) -> None:
            original_seed(generator, issue_seed() if a is None else a, version)

        module.Random.seed = seed
        module.seed = module._inst.seed
    else:
        module.bit_generator.randbits = issue_seed
    seed_functions[name] = module.seed
    module.seed(0)
