import pytest
from plain_shop import as_shop, random_spec

import hybrid_sched as hs


@pytest.fixture(scope="session")
def small():
    """Specifications of small shops with every feature, each with its shop."""
    pairs = []
    for seed in range(150):
        try:
            pairs.append((random_spec(seed), as_shop(random_spec(seed))))
        except hs.InputError:  # its pins or downtime are plainly impossible
            continue
    return pairs
