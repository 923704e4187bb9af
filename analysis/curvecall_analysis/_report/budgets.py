"""What --budget found, in sentences and as data."""

from collections.abc import Iterator, Sequence

from .._metrics.listening import why_unscored
from .._metrics.outcome import Trouble
from .._stats.budgets import Budget
from .._stats.estimates import Check, Estimate
from .._text import counted, one_line

_MOST_NAMED = 20
_SPOILERS = {
    Trouble.CUT_OFF: "the link cut off {} of its {}",
    Trouble.DEAD: "nothing arrived in {} of its {}",
    Trouble.REJECTED: "every packet was rejected in {} of its {}",
    Trouble.SATURATED: "an end falls behind in {} of its {}, so the figure depends on the "
    "call's length",
    Trouble.OVERFILLED: "the link is too slow in {} of its {}, so the figure depends on the "
    "call's length",
    Trouble.HOST_BOUND: "it overloads the parties' host in {} of its {}",
    Trouble.HANDSHAKE_FAILED: "the figure leaves out the handshakes that failed in {} of its {}",
    Trouble.FAILED: "{} of its {} failed or left damaged logs",
    Trouble.MISSING: "{} of its {} did not run to the end here",
}


def budget_lines(budgets: Sequence[Budget]) -> Iterator[str]:
    for budget in budgets:
        rule, breaches = budget.rule, budget.breaches
        if not budget.checks:
            which = "no arm of that name" if rule.name else "no arm"
            yield f"Budget {rule} cannot be checked: {which} has that figure."
        elif not breaches:
            nearest = min(budget.checks, key=lambda check: rule.limit.slack(check.found))
            yield f"Budget {rule} is kept. The nearest is {_figure(nearest)}"
            if close := sum(check.is_close for check in budget.checks if check is not nearest):
                yield f"The interval straddles that limit for {counted(close, 'other arm')}."
        for check in breaches[:_MOST_NAMED]:
            yield f"Budget {rule} is broken by {_figure(check)}"
        if more := breaches[_MOST_NAMED:]:
            yield f"Budget {rule} is broken by {counted(len(more), 'more arm')}."


def breach(budgets: Sequence[Budget]) -> str | None:
    """The first, in a line."""
    for budget in (budget for budget in budgets if not budget.is_kept):
        return next(budget_lines([budget])).replace("Budget", "the budget", 1)
    return None


def budget_records(budgets: Sequence[Budget]) -> Iterator[dict[str, object]]:
    for budget in budgets:
        arms = [
            {
                "arm": check.arm.label,
                **Estimate.as_json(check.found),
                "kept": check.is_kept,
                "straddles": check.is_close,
                "spoiled_by": check.spoiler,
            }
            for check in budget.checks
        ]
        yield {
            "budget": str(budget.rule),
            "column": budget.limit.metric.key,
            "kept": budget.is_kept,
            "arms": arms,
        }


def _figure(check: Check) -> str:
    limit, outcome = check.limit, check.arm.outcome
    name = one_line(check.arm.marked(check.arm.label))
    if check.spoiler and not check.is_over:
        trials = counted(outcome.planned, "trial")
        return f"{name}: {_SPOILERS[check.spoiler].format(outcome.count(check.spoiler), trials)}."
    if not (found := check.found):
        why = "".join(f", as {each}" for each in why_unscored(check.arm, limit.metric.key)[:1])
        return f"{name}: that figure is missing from some or all of its calls{why}."
    # Enough digits that the figure never reads as the limit itself.
    shown = (f"{found.value:.{digits}g}" for digits in range(4, 13))
    value = next((each for each in shown if float(each) != limit.bound), f"{found.value:.12g}")
    text = f"{name}, at {float(value):.12g}"
    if found.direction:
        text += f" on its {found.direction}"
    if found.ends and found.ends[0] < found.ends[1]:
        low, high = (float(f"{end:.4g}") for end in found.ends)
        text += f" (95% interval {low:.12g} to {high:.12g})"
    if check.is_close:
        return (
            f"{text}. That interval straddles the limit, so another run may fall on its other side."
        )
    return f"{text}."
