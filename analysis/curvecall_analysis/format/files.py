"""The names of the files in a results folder, and a safe way to replace one."""

import hashlib
from pathlib import Path

from .._text import slug

MANIFEST = "manifest.json"
TRIALS = "trials"
UNFINISHED = "unfinished"  # the logs of tries that were run again
ORIGINALS = "originals"
EXCERPTS = "excerpts"  # of the user's own media, which the report plays but does not hold
EAVESDROPPER = "eavesdropper"  # in the folder of `demo`
PLOTS = "plots"
REPORT = "report.html"
SUMMARY = "summary.csv"
SUMMARY_LATEX = "summary.tex"
TYPICAL_LATEX = "typical.tex"
CURVES_LATEX = "curves.tex"
COMPARISONS = "comparisons.csv"
TRIAL_TABLE = "trials.csv"
STREAM_TABLE = "streams.csv"

# In a trial's folder.
STREAMS = "streams.json"
SENT = "sent.csv"
RECEIVED = "received.csv"
RESENT = "resent.csv"  # beside SENT or FORWARDER, if the stream is repaired
SPARE = "spare.csv"  # the further copies of packets that a forwarder opened, and did not pass on
PROBES = "probes.csv"
SERVER = "server.json"
CLIENT = "client.json"
SETUPS = "setups.csv"
CLIENTS = "clients.json"  # in place of CLIENT, for a conference or for handshakes alone
FORWARDER = "forwarder.json"  # in place of SERVER, for a conference
SENDER = "sender.json"  # these two stand in for SERVER and CLIENT beside a client's stream
RECEIVER = "receiver.json"
LINK = "link.json"
WITNESS = "witness.json"
STRETCH = "recording.json"
CAPTURE = "wire.pcap"
KEYS = "keys.json"
RECEIVED_AUDIO = "received.wav"
RECEIVED_OPUS = "received.opus"
RECEIVED_VIDEO = "received.mjpeg"
FRAMES = "frames.csv"  # those in RECEIVED_VIDEO
RECEIVED_FILMS = {"h264": "received.mp4", "vp8": "received.webm"}  # by codec
RECEIVED_PACKETS = "received.packets"
RECEIVED_STREAM = "stream.json"  # what RECEIVED_PACKETS holds; it goes when they do
PICTURE = "picture.json"
SOUND = "sound.json"
COMMANDS = "commands.json"  # these two are all that a call between the user's programs has
RTP = "rtp.csv"
BROWSER = "browser.json"
OUTPUT = "output.log"  # in each program's own folder

OF_A_RUN = (
    MANIFEST,
    TRIALS,
    PLOTS,
    REPORT,
    SUMMARY,
    SUMMARY_LATEX,
    TYPICAL_LATEX,
    COMPARISONS,
    TRIAL_TABLE,
    STREAM_TABLE,
)
_OF_A_RECEIVER = (RECEIVED, RECEIVER, RECEIVED_STREAM, RECEIVED_PACKETS, KEYS)
OF_THE_SERVER = (
    *(SENT, RESENT, SPARE, SERVER, FORWARDER, KEYS),
    *(f"up/{name}" for name in _OF_A_RECEIVER),
)


def trial_folder(results: Path, trial_id: str) -> Path:
    return results / TRIALS / trial_id


def original_of(results: Path, media_key: str) -> Path:
    """The medium's packets before sealing. The digest tells apart names with the same slug."""
    digest = hashlib.sha256(media_key.encode(errors="replace")).hexdigest()[:8]
    return results / ORIGINALS / f"{slug(media_key)}-{digest}.packets"


def spoken_of(results: Path, media_key: str) -> Path:
    """The medium's sound before its codec, against which what was played is scored."""
    return original_of(results, media_key).with_suffix(".wav")


def write_atomically(file: Path, text: str) -> None:
    """Renames a draft, so that the file is whole even after a kill or a full disk."""
    draft = file.with_name(f"{file.name}.new")
    draft.write_text(text, encoding="utf-8", errors="replace")
    draft.replace(file)
