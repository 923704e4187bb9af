"""What --budget found, in sentences and as data."""

from collections.abc import Iterator, Sequence

from ..._stats.budgets import Budget, Check
from ..._text import counted, one_line

_MOST_NAMED = 20


def budget_lines(budgets: Sequence[Budget]) -> Iterator[str]:
    for budget in budgets:
        limit, breaches = budget.limit, budget.breaches
        if not budget.checks:
            yield f"Budget {limit} cannot be checked: no arm has that figure."
        elif not breaches:
            pick = max if "<" in limit.relation else min
            nearest = pick(budget.checks, key=lambda check: check.found.value if check.found else 0)
            yield f"Budget {limit} is kept. The nearest is {_figure(budget, nearest)}"
            others = (check for check in budget.checks if check is not nearest)
            if close := sum(bool(c.found and limit.is_straddled(c.found)) for c in others):
                yield f"The interval straddles that limit for {counted(close, 'other arm')}."
        for check in breaches[:_MOST_NAMED]:
            yield f"Budget {limit} is broken by {_figure(budget, check)}"
        if more := breaches[_MOST_NAMED:]:
            yield f"Budget {limit} is broken by {counted(len(more), 'more arm')}."


def breach(budgets: Sequence[Budget]) -> str | None:
    """The first, in a line."""
    for budget in (budget for budget in budgets if not budget.is_kept):
        return next(budget_lines([budget])).replace("Budget", "the budget", 1)
    return None


def budget_records(budgets: Sequence[Budget]) -> Iterator[dict[str, object]]:
    for budget in budgets:
        limit = budget.limit
        arms = [
            {
                "arm": check.arm.label,
                "value": found and found.value,
                "ci_low": found and found.ends and found.ends[0],
                "ci_high": found and found.ends and found.ends[1],
                "kept": bool(found and limit.is_kept(found)),
                "straddles": bool(found and limit.is_straddled(found)),
            }
            for check in budget.checks
            for found in [check.found]
        ]
        yield {
            "budget": str(limit),
            "column": limit.metric.key,
            "kept": budget.is_kept,
            "arms": arms,
        }


def _figure(budget: Budget, check: Check) -> str:
    limit, name = budget.limit, one_line(check.arm.marked(check.arm.label))
    if not (found := check.found):
        return f"{name}, " + (
            "where too little arrived to measure it."
            if check.arm.trials
            else "which has no usable trial."
        )
    # Enough digits that the figure never reads as the limit itself.
    shown = (f"{found.value:.{digits}g}" for digits in range(4, 13))
    value = next((each for each in shown if float(each) != limit.bound), f"{found.value:.12g}")
    text = f"{name}, at {float(value):.12g}"
    if found.direction:
        text += f" on its {found.direction}"
    if found.ends and found.ends[0] < found.ends[1]:
        low, high = (float(f"{end:.4g}") for end in found.ends)
        text += f" (95% interval {low:.12g} to {high:.12g})"
    if limit.is_straddled(found):
        return (
            f"{text}. That interval straddles the limit, so another run may fall on its other side."
        )
    return f"{text}."
