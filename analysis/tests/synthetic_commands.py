"""Adds an arm with commands to a results folder, as the link would have recorded it."""

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Commands
from curvecall_analysis.format.observed import RTP_COLUMNS, CommandsRecord

PACKETS = 20


def add_commands(folder, *, wire_bytes=172, repeats=3):
    """The link delays each packet by 10 ms, and loses the fourth."""
    commands = Commands(server=("send",), client=("receive",), sha256="")
    folder.arm(label="mine", title="mine", suite="command", curve="none", commands=commands)
    usage = {"cpu_ms": 40, "peak_rss_mb": 10}
    stream = {"sender": 0, "ssrc": 7, "payload_type": 0, "clock_rate": 8000, "packets": PACKETS}
    stream |= {"arrivals": PACKETS - 1, "first_media_ms": 0, "first_media_bytes": 0}
    rows = [RTP_COLUMNS]
    for n in range(PACKETS):
        entered_ns = 20_000_000 * (n + 1)
        rows.append((0, n, n, 160 * n, wire_bytes, entered_ns, (n != 3) * (entered_ns + 10**7)))
    for repeat in range(repeats):
        trial = folder.trial(None).manifest.trials[-1]
        trial.call_id = f"{repeat:016x}"
        logs = folder.path / files.TRIALS / trial.id
        logs.mkdir(parents=True)
        record = CommandsRecord(
            call_id=trial.call_id,
            seconds=PACKETS / 50,
            server=usage,
            client=usage,
            streams=[stream],
        )
        (logs / files.COMMANDS).write_text(record.model_dump_json())
        (logs / files.RTP).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return folder.save()
