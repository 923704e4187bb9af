"""The report's terms. Each is linked where it is first used, and listed only if it is used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._text import slug


class Term(NamedTuple):
    name: str
    pattern: str  # its spellings in the page
    meaning: str
    aside: tuple[str, str] | None = None  # a sentence more, if the page has those words

    @property
    def anchor(self) -> str:
        return f"term-{slug(self.name)}"


# A longer phrase wins over a word inside it, as it starts earlier in the text.
_TERMS = (
    Term("Arm", "arms?", "One choice of curve, suite, engine, media and link."),
    Term("Trial", "trials?", "One call of an arm. Means are means of the trials' means; "
        "percentiles pool the packets.",
        ("many handshakes", "When only handshakes are timed, a trial is many handshakes.")),
    Term("Block", "blocks?", "The trials of one repeat that share media and link."),
    Term("Baseline", "baseline",
        "The first usable arm on a medium and link. The others are compared with it."),
    Term("95% interval", "95% intervals?",
        "A range that holds the true value in at least 95% of such runs."),
    Term("Seal, open", "seal(?:s|ed|ing)?|opened",
        "To seal a packet is to protect it. To open it is to check and decrypt it."),
    Term("Delay", r"delays?(?! \d)",  # not netem's word, as in "delay 3ms"
        "From when the media clock wanted a packet sent until it was open, all queues included."),
    Term("Typical", "typical",
        "A call's median, averaged over the calls. Typical jitter is the median change of delay "
        "from one packet to the next.",
        ("frame delay", "For video, frames take the place of packets.")),
    Term("Tail delay", "tail delay", "A call's 99th percentile of delay, averaged over the calls."),
    Term("Lateness", "lateness", "The wait before sealing, for the timer or for earlier packets."),
    Term("Queue", "(?-i:Queue)", "As a part of the delay, the wait between arrival and opening."),
    Term("Added delay", "added delay",
        "Delay less the network delay, which runs from the end of sealing to arrival."),
    Term("Paper delay", "paper delay",
        "Seal, network and open, without the queues, as the EW256357 paper adds them up."),
    Term("Jitter", "jitter",
        "The change of delay from one packet to the next, taken when each was open. Mean jitter "
        "is what the running figure of RFC 3550 estimates."),
    Term("Arrival jitter, link jitter", "(?:arrival|link) jitter",
        "Link jitter is the same for network delay alone. Arrival jitter is on arrival times, as "
        "Wireshark has it: it starts from zero, and so reads low on short calls."),
    Term("IPDV, PDV", "I?PDV",
        "RFC 5481's two measures of delay variation: against the packet sent before, and against "
        "the least delay of the call."),
    Term("Call set-up", "call set-up|handshakes?",
        "From the caller's first hello until both ends have their keys. The handshake is that "
        "time without the testbed's cookie, which proves the caller's address.",
        ("dtls-srtp", "For dtls-srtp, both start at the first DTLS datagram.")),
    Term("Frame delay, frame jitter", "frame (?:delay|jitter)",
        "A video frame counts once all its packets are open. Jitter by packet mostly shows how "
        "long a frame's burst takes."),
    Term("Overhead", "overhead", "The bytes that a suite adds to each packet."),
    Term("MOS", "MOS",
        "Mean opinion score: how listeners would rate the speech, from 1 (bad) to 4.5. Here the "
        "E-model of ITU-T G.107 estimates it from delay and loss."),
    Term("STOI", "STOI",
        "Short-time objective intelligibility: how well the speech that was played would be "
        "understood, from 0 to 1."),
    Term("ViSQOL", "ViSQOL",
        "A model of how listeners would rate the speech that was played, from 1 to 5."),
    Term("FEC", "FEC",
        "Forward error correction. An Opus packet also holds a rougher copy of the one before."),
    Term("DTX", "DTX", "Discontinuous transmission. Few packets are sent while nobody speaks."),
    Term("SSIM", "SSIM",
        "Structural similarity of the pictures shown to the source's, from 0 to 1 (the same)."),
    Term("Lost", "lost|loses",
        "Sent and never opened. A reordered packet was opened, so it is not lost."),
    Term("Tampered, got through", "tamper(?:ed|ing)|got through",
        "With --tamper, the relay flips a payload bit in some packets. A tampered packet got "
        "through if the receiver opened it all the same."),
    Term("Saturated", "saturate[ds]",
        "The sender or the receiver could not keep up with the media, so the delay depends on the "
        "call's length."),
    Term("Ruined", "ruined",
        "Nothing of a stream could be opened, or the link cut the call off. Such a stream counts "
        "with 100% loss and the worst score, and has no delay."),
    Term("Stalled", "stall(?:s|ed)?",
        "The host or one of the testbed's processes stood still for 20 ms or more. The means and "
        "tails include that wait, which is neither the link's nor the cipher's. The time stalled "
        "in a call counts all stalls of 2 ms or more, and they touch each packet that was on its "
        "way."),
    Term("\N{EN DASH}", "^\N{EN DASH}$", "The figure does not exist for this arm."),
)  # fmt: skip
_ANY_TERM = re.compile(
    rf"(?<![\w/-])(?:{'|'.join(f'({term.pattern})' for term in _TERMS)})(?![\w/-])", re.I
)


class Glossary:
    """The macro `prose` shows it the page's text, in reading order."""

    def __init__(self) -> None:
        self._read: set[str] = set()
        self._used: set[Term] = set()

    def split(self, text: str) -> Iterator[tuple[str, Term | None]]:
        """The text in pieces. The first use of a term is a piece, and comes with that term."""
        start = 0
        for found in () if text in self._read else _ANY_TERM.finditer(text):
            if (term := _TERMS[(found.lastindex or 0) - 1]) not in self._used:
                self._used.add(term)
                yield text[start : found.start()], None
                yield found[0], term
                start = found.end()
        self._read.add(text)
        yield text[start:], None

    def meanings(self) -> Iterator[tuple[Term, str]]:
        """Of the terms that have been used."""
        for term in filter(self._used.__contains__, _TERMS):
            if term.aside and any(term.aside[0] in text for text in self._read):
                yield term, f"{term.meaning} {term.aside[1]}"
            else:
                yield term, term.meaning
