"""Opus (RFC 7587), with the options that deployments set."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Self

from curvecall_analysis.format.files import RECEIVED_OPUS
from curvecall_analysis.format.manifest import MediaRecord
from curvecall_analysis.format.records import Stream
from curvecall_analysis.format.settings import bits_in

from ..._common.errors import BadInput, Failure
from ..._jvm.orders import MediaFormat
from ..conversion import Conversion
from ..ffmpeg import Source, Track
from ..packet_file import Packet, read_packet_file, unit_ticks, write_packet_file
from ..prepared import Prepared, Target
from ..received import PlainPacket
from . import libopus
from .codec import AudioCodec, loop_to_length
from .ogg import write_ogg

_BITS_PER_CHANNEL_S = 32_000
_LEAST_BPS, _MOST_BPS = 6_000, 510_000  # RFC 7587, 3.1.1
_USUAL_LOSS_PCT = 10
_LONGEST_EMPTY_BYTES = 2  # a packet that has only its header
_SHORTEST_SPEECH_MS = 1000 * libopus.SHORTEST_SPEECH_TICKS // libopus.RATE
_SEARCHED_FOR_FEC = 1000  # packets


@dataclass(frozen=True, kw_only=True)
class Opus(AudioCodec):
    ptimes_ms = (2.5, 5, 10, 20, 40, 60)
    ptimes_in_words = ", ".join(map(str, ptimes_ms))
    option_names = ("bitrate", "fec", "loss", "dtx")

    bits_per_s: int | None = None  # of all channels together
    fec_loss_pct: int = 0  # the loss that FEC is tuned for; 0 without FEC
    dtx: bool = False

    def with_options(self, options: Mapping[str, str]) -> Self:
        fec = _switch("fec", options)
        if "loss" in options and not fec:
            raise BadInput("opus's option loss tunes its FEC, so it needs fec=on")
        loss_pct = _percent(options["loss"]) if "loss" in options else _USUAL_LOSS_PCT
        bits_per_s = _bit_rate(options["bitrate"]) if "bitrate" in options else None
        return replace(
            self,
            description="Opus" if bits_per_s else self.description,
            bits_per_s=bits_per_s,
            fec_loss_pct=loss_pct if fec else 0,
            dtx=_switch("dtx", options),
        )

    @property
    def spelled(self) -> str:
        options = {
            f"bitrate={self._kbit}kbit": self.bits_per_s,
            "fec=on": self.fec_loss_pct,
            f"loss={self.fec_loss_pct}%": self.fec_loss_pct not in (0, _USUAL_LOSS_PCT),
            "dtx=on": self.dtx,
        }
        return ":".join([self.name, *(text for text, is_set in options.items() if is_set)])

    @property
    def options_in_words(self) -> list[str]:
        options = {
            f"{self._kbit} kbit/s": self.bits_per_s,
            self._fec_in_words: self.fec_loss_pct,
            "DTX": self.dtx,
        }
        return [words for words, is_set in options.items() if is_set]

    @property
    def _fec_in_words(self) -> str:
        return f"FEC for {self.fec_loss_pct}% loss"

    @property
    def _kbit(self) -> str:
        return f"{(self.bits_per_s or 0) / 1000:g}"

    def check_ptime(self, ptime_ms: float) -> None:
        super().check_ptime(ptime_ms)
        if self.fec_loss_pct and ptime_ms < _SHORTEST_SPEECH_MS:
            raise BadInput(f"opus has FEC only at a ptime of {_SHORTEST_SPEECH_MS} ms or more")

    def prepare(self, source: Source, track: Track, target: Target) -> Prepared:
        prepared = super().prepare(source, track, target)
        if "java" not in target.settings.endpoint:  # a browser tunes its FEC to the loss it sees
            words = prepared.record.format.replace(self._fec_in_words, "FEC")
            prepared = replace(
                prepared, record=prepared.record.model_copy(update={"format": words})
            )
        return replace(prepared, bit_rate=self._encoding(prepared.format).bits_per_s)

    def record(
        self, stream: Stream | MediaFormat, words: str, conversion: Conversion
    ) -> MediaRecord:
        options = {"fec": self.fec_loss_pct > 0, "dtx": self.dtx}
        return super().record(stream, words, conversion).model_copy(update=options)

    def packetize(
        self, samples: Path, wire: MediaFormat, conversion: Conversion, target: Target
    ) -> Path:
        # Looping the packets instead would click, as each depends on those before it.
        loop_to_length(samples, 2 * wire.channels * wire.ticks)
        ticks, joined = round(wire.ticks_per_unit), samples.with_suffix(".joined")
        with samples.open("rb") as sound, joined.open("wb", buffering=0) as out:
            frames = iter(partial(sound.read, 2 * wire.channels * ticks), b"")
            payloads = libopus.encode(frames, wire.channels, ticks, self._encoding(wire))
            packets = self._sent(payloads, wire, out)
            file = write_packet_file(samples.with_suffix(".packets"), packets, joined)
        samples.unlink()
        longest = max(packet.length for packet, _ in read_packet_file(file))
        target.first_payload_that_fits([longest], f"{conversion.source} as opus")
        first = (payload for _, payload in islice(read_packet_file(file), _SEARCHED_FOR_FEC))
        if self.fec_loss_pct and not any(libopus.has_fec(each, ticks) for each in first):
            conversion.warn("libopus adds no FEC to this sound; try a higher bitrate or loss")
        return file

    def _sent(
        self, payloads: Iterable[bytes], wire: MediaFormat, joined: BinaryIO
    ) -> Iterator[Packet]:
        """As in WebRTC, only a pause's first empty packet is sent, to tell the decoder of it."""
        in_pause = False
        for tick, payload in zip(unit_ticks(wire), payloads, strict=True):
            is_empty = self.dtx and len(payload) <= _LONGEST_EMPTY_BYTES
            if not (is_empty and in_pause):
                starts_talkspurt = in_pause  # RFC 7587, 4.1
                yield Packet(wire.ns_at(tick), tick, starts_talkspurt, joined.tell(), len(payload))
                joined.write(payload)
            in_pause = is_empty

    def _encoding(self, wire: MediaFormat) -> libopus.Encoding:
        bits_per_s = self.bits_per_s or _BITS_PER_CHANNEL_S * wire.channels
        return libopus.Encoding(bits_per_s, self.fec_loss_pct, self.dtx)

    def gst_encoder(self, name: str, wire: MediaFormat, target: Target) -> tuple[str, int]:
        how = self._encoding(wire)
        usual = round(how.bits_per_s * wire.unit_ms / 8000)
        longest = target.first_payload_that_fits([2 * usual], f"{name} as opus")
        return (
            f"opusenc audio-type=voice bitrate={how.bits_per_s} bitrate-type=constrained-vbr "
            f"inband-fec={how.fec_loss_pct > 0} packet-loss-percentage={how.fec_loss_pct} "
            f"dtx={how.dtx} frame-size={int(wire.unit_ms)} max-payload-size={longest} ! rtpopuspay"
        ), usual

    def sdp_attributes(self, stream: Stream) -> list[str]:
        """RFC 7587 always declares two channels, and says in a parameter whether both are used."""
        rtpmap, ptime = super().sdp_attributes(stream.model_copy(update={"channels": 2}))
        return [rtpmap, f"fmtp:{stream.payload_type} sprop-stereo={stream.channels - 1}", ptime]

    def decode(
        self,
        packets: Iterable[PlainPacket],
        stream: Stream,
        wav: Path,
        too_late_for_fec: Collection[int] = (),
    ) -> None:
        import numpy as np  # it is slow to load, and a mistyped flag need not wait

        from .wav import recording

        ptime_ms = 1000 * stream.ticks_per_unit / libopus.RATE
        is_framed = stream.replay or ptime_ms in self.ptimes_ms
        if stream.clock_rate != libopus.RATE or stream.channels > 2 or not is_framed:
            raise Failure("Opus has no such clock rate, channels or packet time")
        with recording(wav, stream) as sound:
            for tick, samples in libopus.decode(packets, stream, too_late_for_fec):
                sound.put(tick, np.frombuffer(samples, np.int16))

    def lag_ticks(self, stream: Stream) -> int:
        return libopus.lookahead(round(stream.ticks_per_unit))

    def make_playable(self, packets: Iterable[PlainPacket], stream: Stream, folder: Path) -> None:
        """Also writes received.opus."""
        arrived = list(packets)
        super().make_playable(arrived, stream, folder)
        write_ogg(folder / RECEIVED_OPUS, arrived, stream)


OPUS = Opus(
    name="opus",
    description=f"Opus at {_BITS_PER_CHANNEL_S // 1000} kb/s a channel",
    raw_format="s16le",
    clock_rate=libopus.RATE,
    max_channels=2,
    gst_decoder="rtpopusdepay ! opusdec plc=true",
)


def _switch(name: str, options: Mapping[str, str]) -> bool:
    if (value := options.get(name, "off")) not in ("on", "off"):
        raise BadInput(f"opus's option {name} is on or off, not {value!r}")
    return value == "on"


def _percent(value: str) -> int:
    found = re.fullmatch(r"([0-9]{1,3})%", value)
    if not found or not 1 <= int(found[1]) <= 100:
        raise BadInput(f"opus's option loss is a whole share from 1% to 100%, not {value!r}")
    return int(found[1])


def _bit_rate(value: str) -> int:
    try:
        return bits_in(value, _LEAST_BPS, _MOST_BPS)
    except ValueError as error:
        wanted = str(error).removeprefix("input ")
        raise BadInput(f"opus's option bitrate {wanted}, not {value!r}") from None
