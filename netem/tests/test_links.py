import itertools
import os
import statistics
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from product import need, run, unavailable

from curvecall_netem._errors import LinkError
from curvecall_netem._jitter import quantiles
from curvecall_netem._link import Profile, built_in_profiles
from curvecall_netem._parse import KEYWORDS, parse_netem


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("delay 40ms 5ms loss 5%", "delay 40ms 5ms loss 5%"),
        ("  LOSS random .5  Latency 1s 250us ", "delay 1000ms 0.25ms loss 0.5%"),
        ("loss gemodel 1%", "loss gemodel 1% 99% 100% 0%"),
        (
            "rate 1.5mbit limit 20 duplicate 1 corrupt 2%",
            "duplicate 1% corrupt 2% rate 1500kbit limit 20",
        ),
        ("delay 9ms reorder 25% gap 5", "delay 9ms reorder 25% gap 5"),
        ("delay 0", ""),
    ],
)
def test_netem_strings(text, canonical):
    assert str(parse_netem(text)) == canonical


COMMANDS = [
    "netem {}",
    "tc qdisc add dev eth0 root netem {}",
    "$ sudo tc qdisc change dev eth0 root handle 1:0 netem {}",
    "# tc qdisc replace dev $IF parent 1:3 handle 30: netem {}  # a slow line",
    "root@lab:~# /sbin/tc -netns left qd a root dev netem netem {}",
    "docker exec web tc qdisc add dev eth0 root \\\n    netem {}\n",
    "qdisc add dev eth0 root netem {}",
    "sudo ip netns exec q tc qdisc add dev eth0 root netem {}",
    "qdisc netem 8001: root refcnt 2 {}",
    "qdisc netem 8001: root {}\n Sent 98 bytes 1 pkt (dropped 0)\n backlog 0b 0p requeues 0",
    "qdisc netem 10: dev eth0 parent 1:1 {} seed 16139530473817312345",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_words_around_netems_options_are_ignored(command):
    assert str(parse_netem(command.format("delay 100ms 10ms"))) == "delay 100ms 10ms"


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("delay 50ms 5ms 0%", "delay 50ms 5ms"),
        ("delay 50ms 5ms 0 distribution normal", "delay 50ms 5ms distribution normal"),
        ("loss 1% 0.0% duplicate 2% 0% corrupt 3% 0", "loss 1% duplicate 2% corrupt 3%"),
        ("delay 9ms reorder 25% 0% gap 5 loss random 1 0", "delay 9ms loss 1% reorder 25% gap 5"),
        ("loss 1% reorder 0% 0% gap 0", "loss 1%"),
        ("rate 1mbit 0 0 0", "rate 1mbit"),
        ("delay 1secs 20msecs", "delay 1000ms 20ms"),
        ("delay 1500usecs 2000ns", "delay 1.5ms 0.002ms"),
        ("rate 64000", "rate 64kbit"),
        ("rate 100Kibit", "rate 102400bit"),
        ("rate 2mibit", "rate 2097152bit"),
        ("rate 0.01tbit", "rate 10gbit"),
        (
            "lat 5ms 1ms dist pareto dup 1 corr 2 l 9",
            "delay 5ms 1ms distribution pareto duplicate 1% corrupt 2% limit 9",
        ),
        (
            "qdisc netem 8001: root refcnt 2 limit 1000 delay 100.0ms  10.0ms loss 1e-05% "
            "reorder 25% seed 7 rate 1500Kbit gap 1",
            "delay 100ms 10ms loss 0.00001% reorder 25% rate 1500kbit limit 1000",
        ),
        (
            "qdisc netem 1: root limit 50000 loss gemodel p 1% r 10% 1-h 70% 1-k 0.1% duplicate 2%",
            "loss gemodel 1% 10% 70% 0.1% duplicate 2%",
        ),
    ],
)
def test_what_tc_reads_or_prints_is_read(text, canonical):
    assert str(parse_netem(text)) == canonical


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("delay 50ms jitter 5ms", "'jitter'"),
        ("delay 50", "'50'"),
        ("delay -5ms", "'-5ms'"),
        ("delay 1,5ms", "'1,5ms'"),
        ("delay", "'delay' needs"),
        ("delay 5ms 1ms 25%", "'25%'"),
        ("delay 5ms delay 6ms", "twice"),
        ("delay 5ms; reboot", "'5ms;'"),
        ("loss 101%", "'101%'"),
        ("loss state 1%", "'state'"),
        ("rate 10mbps", "'10mbps'"),
        ("rate 0", "rate"),
        ("limit 1.5", "limit"),
        ("delay 11s", "10000"),
        ("delay 5ms 1ms distribution ../x", "'../x'"),
        ("delay 5ms distribution normal", "needs a jitter"),
        ("reorder 5%", "needs a delay"),
        ("gap 5", "needs 'reorder'"),
        ("loss 1% 25%", "correlation"),
        ("loss 1% 0% 0%", "one number too many"),
        ("rate 10mbps", "bytes a second"),
        ("rate 1mbit -14", "packet overhead"),
        ("loss 1% ecn", "'ecn' is not supported"),
        ("delay 5ms seed 7", "--seed"),
        ("tc qdisc add dev eth0 root tbf rate 1mbit", "'tbf'"),
        ("qdisc noqueue 0: dev lo root refcnt 2", "'noqueue'"),
        ("tc qdisc add dev eth0 root", "must be netem"),
        ("tc qdisc del dev eth0 root netem delay 5ms", "sets no link"),
        ("tc qdisc show dev eth0", "sets no link"),
        ("qdisc netem 1: root delay 5ms\nqdisc tbf 2: parent 1:1 rate 1Mbit", "several qdiscs"),
        ("tc qdisc add dev eth0 root netem delay 5ms && ping x", "'&&'"),
    ],
)
def test_what_is_not_understood_is_named(text, word):
    with pytest.raises(LinkError) as refusal:
        parse_netem(text)
    assert word in str(refusal.value)


VALUES = st.from_regex(r"[0-9]{1,3}(\.[0-9]{1,8})?(ms|us|%|kbit|)", fullmatch=True)
WORDS = st.sampled_from([*KEYWORDS, "gemodel", "normal"]) | VALUES | st.text(max_size=4)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(KEYWORDS), VALUES) | st.tuples(WORDS), max_size=3))
@pytest.mark.slow
def test_any_string_is_refused_or_means_what_tc_is_given(groups):
    try:
        shape = parse_netem(" ".join(word for group in groups for word in group))
    except LinkError:
        return
    assert parse_netem(str(shape)) == shape


TC_WORDS = st.sampled_from(" ".join(COMMANDS).split()) | WORDS


@pytest.mark.slow
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(COMMANDS), st.integers(0, 15), st.lists(TC_WORDS, max_size=3))
def test_a_broken_off_command_is_refused_in_one_line_or_read(command, kept, more):
    try:
        shape = parse_netem(" ".join([*command.format("delay 5ms").split()[:kept], *more]))
    except LinkError as error:
        refusal = str(error)
    else:
        assert parse_netem(str(shape)) == shape
        return
    assert len(refusal.splitlines()) == 1


@pytest.mark.slow
def test_tc_takes_the_words_of_every_link_that_we_accept(monkeypatch):
    """tc reads its words before it asks the kernel, so this needs no sch_netem."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin:/sbin")
    isolated = [need("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        unavailable("cannot make a network namespace")
    commands = set()
    for delay, jitter, distribution, other in itertools.product(
        ["0", "0.4us", "1us", "10s"],
        ["", "0.4us", "2s"],
        ["", *(f"distribution {name}" for name in ("uniform", "normal", "pareto", "paretonormal"))],
        [
            "",
            "reorder 0.000001% gap 50000",
            "reorder 100% rate 16001bit limit 1",
            "loss 100% duplicate 0.000001% corrupt 100% rate 100gbit",
            "loss gemodel 0.000001%",
            "loss gemodel 100% 0% 0% 100%",
        ],
    ):
        with suppress(LinkError):
            words = parse_netem(f"delay {delay} {jitter} {distribution} {other}").words()
            commands.add(f"qdisc replace dev lo root netem {' '.join(words)}\n")
    assert len(commands) > 100
    done = subprocess.run(
        [*isolated, need("tc"), "-force", "-batch", "-"],
        input="".join(sorted(commands)),
        capture_output=True,
        text=True,
    )
    from_the_kernel = ("Error: Specified qdisc kind is unknown", "Command failed")
    assert [line for line in done.stderr.splitlines() if not line.startswith(from_the_kernel)] == []


@pytest.mark.parametrize("name", ["normal", "pareto", "paretonormal"])
def test_distributions_are_those_of_tc(name):
    tables = [*Path("/usr/lib").glob(f"*/tc/{name}.dist"), *Path("/usr").glob(f"*/tc/{name}.dist")]
    if not tables and os.environ.get("CI") != "true":
        pytest.skip("tc's distribution tables are missing")
    lines = tables[0].read_text().splitlines()
    theirs = [int(n) / 8192 for line in lines if not line.startswith("#") for n in line.split()]
    ours = statistics.quantiles(quantiles(name), n=100)
    assert ours == pytest.approx(statistics.quantiles(theirs, n=100), abs=0.05)


@pytest.mark.slow
def test_calls_run_on_links_as_tutorials_print_them(tmp_path):
    links = ["$ sudo /sbin/tc qdisc add dev $IF root netem delay 100ms 10ms", "delay 50ms 5ms 0%"]
    once = ("--suite", "none", "--repeats", 1, "--media", "audio", "--duration", 0.4, "--no-warmup")
    results = run(tmp_path, *once, "--link", ",".join(links), "--no-plots")
    for link, least in zip(links, (90, 45), strict=True):
        assert float(results.row(link=link)["delay_p50_ms"]) >= least


def test_jitter_above_the_mean_gets_a_warning():
    assert (
        "40% of packets get no delay, and the mean is 1.8 ms"
        in Profile(netem="delay 1ms 5ms").link().warning()
    )
    assert Profile(netem="delay 5ms 5ms").link().warning() is None


def test_each_direction_on_its_own():
    link = Profile(netem="delay 5ms", up="loss 1%").link()
    assert (str(link.down), str(link.up)) == ("delay 5ms", "loss 1%")


def test_a_profile_keeps_the_order_that_it_claims():
    assert not Profile(netem="delay 5ms 1ms").link().in_order
    assert Profile(netem="delay 5ms 1ms", in_order=True).link().in_order
    for text, claim in (("delay 5ms reorder 1%", True), ("delay 5ms 1ms rate 1mbit", False)):
        with pytest.raises(LinkError, match="in_order"):
            Profile(netem=text, in_order=claim).link()


@pytest.mark.parametrize(("name", "profile"), built_in_profiles().items())
def test_built_in_profiles_are_sound(name, profile):
    assert profile.source
    assert profile.link().in_order is profile.in_order
    assert profile.link().warning() is None
    assert profile.link().shapes == (name != "ideal")
