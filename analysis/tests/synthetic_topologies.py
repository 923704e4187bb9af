"""Writes results folders of two-way calls, forwarded calls and handshakes alone."""

import json

from synthetic_calls import HEALTH, make_call, shaper_counts
from synthetic_results import RELAY, ResultsFolder

from curvecall_analysis.format import topology

MS = 1_000_000


def write_stream(call, sender_logs, receiver_logs, call_id):
    for folder in (sender_logs, receiver_logs):
        folder.mkdir(parents=True, exist_ok=True)
    call.sent.to_csv(sender_logs / "sent.csv", index=False)
    call.received.to_csv(receiver_logs / "received.csv", index=False)
    (sender_logs / "sender.json").write_text(json.dumps(call.server | {"call_id": call_id}))
    (receiver_logs / "receiver.json").write_text(json.dumps(call.client | {"call_id": call_id}))


def write_setups(folder, *rows):
    """Each row has the client's and the server's milliseconds to keys, or is None if it failed."""
    lines = [
        "hello_ns,handshake_ns,client_keys_ns,server_keys_ns,flights,datagrams,bytes,sync_ns,status"
    ]
    for row in rows:
        client, server = (50 * MS + each * MS for each in row or (0, 0))
        lines.append(f"0,{50 * MS},{client},{server},3,4,900,-1,{'ok' if row else 'failed'}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "setups.csv").write_text("\n".join(lines) + "\n")


def write_clients(trial, calls, failures=None, cpu_ms=400):
    record = {"call_id": "c", "calls": calls, "failures": failures or {}, "misrouted": 0}
    record |= {"strangers": 0, "health": HEALTH | {"cpu_ms": cpu_ms + 70, "jit_cpu_ms": 70}}
    (trial / "clients.json").write_text(json.dumps(record))


def two_way(path, ahead_ns=0, lost=((),)):
    """A repeat for each entry of `lost`, which is of the uplink."""
    folder = ResultsFolder(path, two_clocks=bool(ahead_ns), two_way=True).arm()
    for own in lost:
        down = make_call(network_ms=20, client_ahead_ns=ahead_ns, probe_ms=(40, 40))
        up = make_call(network_ms=60, start_ns=ahead_ns, client_ahead_ns=-ahead_ns, lost=own)
        logs = path / "trials" / folder.trial(down).manifest.trials[-1].id / "up"
        write_stream(up, logs, logs, down.client["call_id"])
    return folder


def conference(path, parties, **settings):
    return add_conference(ResultsFolder(path, parties=parties), **settings)


def add_conference(folder, *, once=False, lost=None, vanished=(), cpu_ms=400, wider=1, **arm):
    link = RELAY.model_copy(update={"up": "delay 10ms rate 1mbit"})
    folder.arm(link_record=link, readers="the parties", **arm).trial(None)
    trial = folder.path / "trials" / folder.manifest.trials[-1].id
    shape = topology.topology_of(folder.manifest.experiment)
    for speaker, listener in shape.streams:
        call = make_call(network_ms=10 * listener, lost=(lost or {}).get((speaker, listener), ()))
        call.sent[["plain_bytes", "wire_bytes"]] *= wider
        sent = trial / f"party-{speaker}" / ("to-all" if once else f"to-{listener}")
        write_stream(call, sent, trial / f"party-{listener}/from-{speaker}", "c")
    for party in range(1, shape.parties + 1):
        write_setups(trial / f"party-{party}", (30, 10))
    write_clients(trial, shape.parties, cpu_ms=cpu_ms)
    counts = dict.fromkeys(
        ("packets_opened", "packets_rejected", "overflowed", "socket_overflowed"), 0
    )
    counts |= {"packets_received": 100, "packets_forwarded": 100, "busy_ms": 5, "span_ms": 1000}
    server = {"call_id": "c", "vanished": vanished, "health": HEALTH | {"cpu_ms": 50}}
    (trial / "forwarder.json").write_text(json.dumps(counts | server))
    (trial / "link.json").write_text(json.dumps(shaper_counts(dropped=3)))
    return folder


def handshakes(path, *arms):
    folder = ResultsFolder(path, setup_only=True)
    for in_band, *trials in arms:
        folder.arm(curve=f"C{len(folder.manifest.arms)}", in_band=in_band)
        for rows in trials:
            trial = path / "trials" / folder.trial(None).manifest.trials[-1].id
            write_setups(trial, *rows)
            write_clients(trial, len(rows))
    return folder
