"""What a run that lacks an answer could do to get one."""

import math
from collections.abc import Iterator, Sequence

from ..._metrics.experiment import ExperimentResults
from ..._stats.comparisons import Comparison
from ..._stats.groups import Group
from ..._stats.settling import awaited, half_after, is_settled, repeats_to_settle
from ..._text import listed, listed_briefly
from ...format.folder import Folder
from ...format.settings import MOST_REPEATS, spelled_time
from ..sentences import amount
from .contrast import ENOUGH_TO_JUDGE, Contrast


def advice(
    results: ExperimentResults, comparisons: Sequence[Comparison], tested: Sequence[Contrast]
) -> Iterator[str]:
    quoted = [each.delay for each in tested]
    left_out = [c for c in quoted if not c.rules.link_noise and c.network_is_noisy]
    if stepped := [c.group.link_name for c in left_out if c.group.sends_by_the_millisecond]:
        yield (
            f"On {listed(stepped)}, packets leave only at whole milliseconds, which hides smaller "
            "differences. So these leave out the time on the network."
        )
    if noisy := [c for c in left_out if not c.group.sends_by_the_millisecond]:
        yield _on_random_delays(noisy, quoted)
    ours = [each for each in comparisons if not each.group.setup.arm.commands]
    lacking = [each for each in awaited(ours) if each.interval and not is_settled(each)]
    (folder, *others), stopping = results.folders, results.folders[0].manifest.stopping
    if lacking and stopping and stopping.ended == "time_limit" and not others:
        yield _more_time(folder, lacking)
    elif undecided := [c for c in lacking if c.verdict == "inconclusive"]:
        needed = max(repeats_to_settle(each) or math.inf for each in undecided)
        if needed > MOST_REPEATS:
            yield f"Even {MOST_REPEATS:,} repeats may not settle all of it. A wider --margin would."
        else:
            goes_on = "--resume goes on" if results.sequential else "--repeats auto goes on"
            what = "the differences at every point" if undecided[0].group.point else "it"
            yield f"About {needed} repeats would settle {what}; {goes_on} until there is an answer."


def _on_random_delays(noisy: Sequence[Comparison], quoted: Sequence[Comparison]) -> str:
    links = {c.group.link_name for c in noisy}
    where = listed("the real path" if c.group.setup.real_path else c.group.link_name for c in noisy)
    which = ""
    if len(noisy) < sum(c.group.link_name in links for c in quoted):
        named = (f"{c.group.media_name} with {c.candidate.name}" for c in noisy)
        which = f" of {listed_briefly(named)}"
    cure = " With --shaper relay, the arms meet the same delays."
    return (
        f"On {where}, each call{which} met random delays of its own, so its difference is first "
        f"given without the time on the network.{cure * any(_lacks_seeds(c.group) for c in noisy)}"
    )


def _lacks_seeds(group: Group) -> bool:
    shapers = (trial.shaper for trial in group.trials)
    return group.link.shaper == "netem" and not all(each and each.seeded for each in shapers)


def _more_time(folder: Folder, lacking: Sequence[Comparison]) -> str:
    manifest = folder.manifest
    assert manifest.stopping
    needed = [repeats_to_settle(each) or 0 for each in lacking]
    done = max(each.pairs for each in lacking)
    if done < ENOUGH_TO_JUDGE:
        goal, outcome = 2 * ENOUGH_TO_JUDGE, "at a rough guess"
    elif all(needed):
        goal, outcome = max(needed), "and should settle it"
    else:
        goal, outcome = 4 * done, "but may not settle it"
    arms = {member.results.label for each in lacking for member in each.group.members}
    more = sum(max(goal - sum(t.arm == arm for t in manifest.trials), 0) for arm in arms)
    total = spelled_time(manifest.stopping.spent_s * (1 + more / len(manifest.trials)))
    widest = max(lacking, key=lambda each: half_after(each, each.pairs))
    now, then = (half_after(widest, repeats) for repeats in (widest.pairs, goal))
    return (
        f"The time limit ended the run early. About {total} in all would narrow the widest "
        f"interval from ± {amount(now, now)} to ± {amount(then, then)} ms, {outcome}: "
        f"{manifest.resume_command(folder.path, total.replace(' ', ''))}"
    )
