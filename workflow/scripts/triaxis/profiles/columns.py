"""The overdensities of Ferragamo et al. 2023, and the names of the masses at each."""

OVERDENSITIES = tuple(range(200, 2501, 100))


def masses(kind: str) -> list[str]:
    return [f"{kind}_{overdensity}c_msun" for overdensity in OVERDENSITIES]


TOTAL, GAS = masses("total"), masses("gas")
