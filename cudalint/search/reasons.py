"""Why one version of a kernel is predicted to lose to another, in words."""

from cudalint.search.chains import WORTHWHILE
from cudalint.search.model import Limit, Prediction

_NAMES: dict[Limit, str] = {
    "instructions": "instructions",
    "L1": "L1 and shared-memory wavefronts",
    "L2": "traffic to L2",
    "DRAM": "traffic to DRAM",
    "latency": "waiting",
}
LIMITS: dict[Limit, str] = {
    "instructions": "issuing instructions",
    "L1": "L1 and shared memory",
    "L2": "traffic to L2",
    "DRAM": "memory bandwidth",
    "latency": "waiting for loads and barriers",
}


def why_it_lost(loser: Prediction, winner: Prediction, *, to_the_original: bool) -> str:
    if not loser.occupancy:
        return "its block needs more registers or shared memory than a multiprocessor has"
    if loser.cycles <= winner.cycles * 1.01:
        needed = f"{WORTHWHILE - 1:.0%}"
        return (
            f"it gains under {needed}" if to_the_original else "it gains too little for its length"
        )
    if loser.busy_multiprocessors < winner.busy_multiprocessors:
        return (
            f"its grid fills {loser.busy_multiprocessors} multiprocessors, "
            f"against {winner.busy_multiprocessors}"
        )
    limit = max(loser.by_limit, key=lambda x: loser.by_limit[x] ** 4 - winner.by_limit[x] ** 4)
    ratio = loser.by_limit[limit] / max(winner.by_limit[limit], 1e-9)
    excess = f"{ratio:.1f} times the" if ratio >= 1.1 else f"{ratio - 1:.0%} more"
    reason = f"it has {excess} {_NAMES[limit]}"
    if limit == "latency" and loser.occupancy < winner.occupancy:
        return f"{reason}, at an occupancy of {loser.occupancy:.0%} against {winner.occupancy:.0%}"
    if limit == "latency" and loser.demand.barriers > winner.demand.barriers:
        return f"{reason}, with more barriers"
    return f"{reason}, with fewer warps to hide it" if limit == "latency" else reason
