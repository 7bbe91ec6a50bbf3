"""Plants with every feature, drawn apart from the generators that the policies train on.

These are built from the bottom up: products with rates, orders with quantities, a working week.
"""

import numpy as np

import hybrid_sched as hs

HOUR, DAY = 60, 1440


def factories(count, jobs, seed):
    return [factory(jobs, np.random.default_rng([seed, jobs, number])) for number in range(count)]


def factory(jobs, random):
    products, stages = int(random.integers(4, 10)), int(random.integers(3, 6))
    product = random.choice(products, jobs, p=random.dirichlet(np.full(products, 2)))
    pieces = random.choice([20, 50, 50, 100, 100, 200, 400], jobs)
    shifts, widths = int(random.integers(1, 3)), random.integers(1, 5, stages)
    tables = [
        _times(product, pieces, products, width, 0 < number < stages - 1, random)
        for number, width in enumerate(widths)
    ]
    least = np.nan_to_num([table.min(axis=1) for table in tables])
    working = ((least + 20).sum(axis=1) / widths).max() + least.sum(axis=0).mean()
    days = max(working / (8 * HOUR * shifts) * 7 / 5, 2)
    built = [_stage(table, products, shifts, days, random) for table in tables]

    release = DAY * np.floor(random.uniform(0, days / 2, jobs)) * (random.random(jobs) < 0.4)
    lead = np.ceil(random.triangular(0, 0.5, 1.2, jobs) * days)
    due = release + DAY * (lead - 1) + 8 * HOUR * shifts  # at the end of a working day
    weight = random.choice([1, 1, 1, 2, 5], jobs)
    fixed = np.flatnonzero(random.random(jobs) < 0.05).tolist()
    pinned = [(job, stages, int(tables[-1][job].argmin()), None) for job in fixed]
    return hs.Shop(built, due, release, weight, product, pinned)


def _times(product, pieces, products, machines, optional, random):
    rates = random.gamma(6, 0.04 * machines, (products, 1))  # minutes a piece
    rates = rates / random.choice([0.7, 1, 1, 1.5], machines)
    rates[:, 1:][random.random((products, machines - 1)) < 0.2] = np.inf
    if optional:
        rates[random.random(products) < 0.25] = np.nan
    return np.ceil(5 + pieces[:, None] * rates[product])


def _stage(table, products, shifts, days, random):
    machines, shade = table.shape[1], random.permutation(products)
    # Going to a lighter shade needs a wash.
    setup = np.where(shade[:, None] > shade, random.choice([30, 60, 90]), 15) * (
        1 - np.eye(products)
    )
    closed = [
        (day * DAY + (8 * HOUR * shifts if day % 7 < 5 else 0), (day + 1) * DAY)
        for day in range(int(3 * days) + 14)
    ]
    services = random.integers(0, days * DAY, machines)
    return hs.Stage(
        table,
        wait=random.choice([0, 0, 30, 120]),
        setup=setup if random.random() < 0.6 else None,
        set_up_for=random.integers(products, size=machines).tolist(),
        busy_until=random.integers(0, 3 * HOUR, machines),
        down=[[*closed, (begin, begin + 4 * HOUR)] for begin in services],
        pause=bool(
            np.nanmax(np.where(np.isinf(table), 0, table), initial=0) > 4 * HOUR
            or random.random() < 0.7
        ),
    )
