"""Merging, the check of shards and the repeat command follow each setting's declaration."""

import shlex

import pytest
from synthetic_calls import make_call
from synthetic_results import ResultsFolder, rows_of
from synthetic_topologies import write_stream

from curvecall_analysis import ResultsError
from curvecall_analysis._read.shards import check_shards
from curvecall_analysis._report.method.repeat_command import repeat_command
from curvecall_analysis.format.folder import open_folder
from curvecall_analysis.format.settings import (
    SETTINGS,
    Merge,
    Setting,
    Settings,
    flag_of,
    settings_of,
)

DEFAULTS = Settings(seed=7).model_dump(mode="json")
RECORDED = [name for name, setting in SETTINGS.items() if setting.recorded]
REFUSED = [name for name in RECORDED if SETTINGS[name].merge is Merge.REFUSE]


def changed(name):
    match default := DEFAULTS[name]:
        case bool():
            return not default
        case int() | float():
            return default + 1
        case list():
            return ["other"]
    return "2/2"  # valid as a shard, and as good as any other text for the rest


def folder_with(path, *calls, written_by="run", **settings):
    folder = ResultsFolder(path, written_by)
    folder.manifest.experiment = settings
    folder.manifest.created += path.name
    return folder.arm(*calls)


def test_a_new_setting_is_refused_unless_it_says_otherwise():
    setting = Setting("Help.")
    assert (setting.merge, setting.same_in_shards, setting.repeated) == (Merge.REFUSE, True, True)
    assert set(REFUSED) >= {"duration", "mtu", "precompute", "warmup"}


@pytest.mark.parametrize("name", [name for name in RECORDED if name != "shard"])
def test_folders_that_differ_merge_by_the_settings_rule(name, tmp_path):
    first = folder_with(tmp_path / "a", make_call(5), **{name: DEFAULTS[name]})
    second = folder_with(tmp_path / "b", make_call(5), **{name: changed(name)})
    if name in REFUSED:
        with pytest.raises(ResultsError, match=f"its {name} is {changed(name)!r}"):
            rows_of(first, second)
    else:
        assert rows_of(first, second)[0]["trials"] == 2


@pytest.mark.parametrize("name", REFUSED)
def test_a_folder_older_than_a_setting_counts_as_its_default(name, tmp_path):
    older = folder_with(tmp_path / "a", make_call(5))
    same = folder_with(tmp_path / "b", make_call(5), **{name: DEFAULTS[name]})
    assert rows_of(older, same)[0]["trials"] == 2
    with pytest.raises(ResultsError, match=f"its {name} is"):
        rows_of(older, folder_with(tmp_path / "c", **{name: changed(name)}))


@pytest.mark.parametrize(
    ("end", "name"),
    [(end, name) for end in ("serve", "call") for name in settings_of(end) if name in REFUSED],
)
def test_a_call_by_hand_has_the_setting_of_the_end_that_changed_it(end, name, tmp_path):
    call, setting = make_call(5), {name: changed(name)}
    halves = [
        folder_with(tmp_path / half, call, written_by=half, **(setting if half == end else {}))
        for half in ("serve", "call")
    ]
    whole = folder_with(tmp_path / "a", call, **setting)
    for folder in (whole, *halves):  # in case the setting makes the call two-way
        uplink = folder.path / "trials/001/up"
        write_stream(call, uplink, uplink, call.client["call_id"])
    assert rows_of(whole, *halves)[0]["trials"] == 2
    with pytest.raises(ResultsError, match=f"its {name} is"):
        rows_of(folder_with(tmp_path / "b"), *halves)


@pytest.mark.parametrize("name", RECORDED)
def test_shards_may_differ_only_where_the_setting_allows(name, tmp_path):
    first = folder_with(tmp_path / "a", shard="1/2")
    second = folder_with(tmp_path / "b", **{"shard": "2/2", name: changed(name)})
    shards = [open_folder(first.path), open_folder(second.path)]
    if SETTINGS[name].same_in_shards:
        with pytest.raises(ResultsError, match=f"not of the same experiment .* its {name} is"):
            check_shards(shards)
    else:
        assert check_shards(shards) == []


@pytest.mark.parametrize("name", RECORDED)
def test_the_repeat_command_has_the_flag_of_each_repeated_setting(name, tmp_path):
    manifest = folder_with(tmp_path, **{name: changed(name)}).manifest
    flag = flag_of(name, negated=changed(name) is False)
    assert (flag in shlex.split(repeat_command(manifest, 0.1, 60))) == SETTINGS[name].repeated


@pytest.mark.parametrize("name", [name for name in RECORDED if isinstance(DEFAULTS[name], bool)])
def test_the_repeat_command_leaves_out_a_switch_at_its_default(name, tmp_path):
    manifest = folder_with(tmp_path, **{name: DEFAULTS[name]}).manifest
    words = shlex.split(repeat_command(manifest, 0.1, 60))
    assert not {flag_of(name), flag_of(name, negated=True)} & set(words)
