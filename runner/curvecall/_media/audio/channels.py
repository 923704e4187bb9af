"""Mixes channels down, or puts them in RFC 3551's order, and checks that the sound survives."""

import math
import re

from ..._common.installation import SAMPLES
from ..._jvm.orders import MediaFormat
from ..conversion import Conversion
from ..ffmpeg import Source, Track, channel_layouts

# RFC 3551, section 4.1, in FFmpeg's names. received.wav has them in WAV's order again.
RFC_3551_ORDERS = {
    3: ["FL", "FR", "FC"],
    4: ["FL", "FC", "FR", "BC"],
    5: ["FL", "FR", "FC", "SL", "SR"],
    6: ["FL", "FLC", "FC", "FR", "FRC", "BC"],
}
# Their bits in a WAV file's channel mask. The file holds its channels in this order.
WAV_SPEAKERS = {"FL": 1, "FR": 2, "FC": 4, "FLC": 64, "FRC": 128, "BC": 256, "SL": 512, "SR": 1024}
_SURROUND = {"BL": "SL", "BR": "SR"}  # FFmpeg's layouts call the surround pair back or side
_MOST_GUESSED_CHANNELS = 8

# Mixing n channels lowers each by up to 20 log n dB. If this much more is lost, they cancel.
_CANCELLED_DB = 14
_FILTERED_OUT_DB = 30
_SILENT_DB = -90  # one step of a 16-bit sample
_LEVELS = "astats=measure_perchannel=RMS_level:measure_overall=none"


def channel_filters(
    source: Source, track: Track, wire: MediaFormat, conversion: Conversion
) -> list[str]:
    """The filters that give the wire's channels. There are none if FFmpeg's own mix is right."""
    channels, filters = track["channels"], []
    if wire.channels > 2:
        return _in_rfc_3551_order(track, conversion)
    if channels == wire.channels and int(track["sample_rate"]) <= wire.clock_rate:
        return []
    if source.path.resolve() == SAMPLES["audio"]:  # mono speech, which survives in every codec
        return []
    speakers = _speakers(track) or _guessed_speakers(channels)
    if channels > 2 and not speakers:
        every = "+".join(f"c{index}" for index in range(channels))
        filters = [f"pan=mono|c0<{every}"]
        conversion.note("its channels name no speakers, so all have an equal share of one mix")
    elif "LFE" in speakers and channels > wire.channels:
        conversion.note(f"channel {speakers.index('LFE') + 1} is taken for the LFE and left out")

    levels, mixed, resampled = _levels_db(source, track, wire, filters)
    heard = [index for index in range(len(levels)) if speakers[index : index + 1] != ["LFE"]]
    loudest = max(heard, key=levels.__getitem__, default=None)
    if loudest is None or levels[loudest] < _SILENT_DB:
        if max(levels, default=_SILENT_DB) > _SILENT_DB:
            conversion.warn("all of its sound is in the LFE channel, so the call is silent")
        return filters
    if levels[loudest] - mixed > _CANCELLED_DB + 20 * math.log10(channels):
        conversion.warn(
            "its channels cancel each other when mixed, as they are in opposite phase, "
            f"so channel {loudest + 1} is sent alone"
        )
        filters = [_pick([loudest])]
        _, mixed, resampled = _levels_db(source, track, wire, filters)
    if mixed - resampled > _FILTERED_OUT_DB:
        conversion.warn(
            f"almost all of its sound is above {wire.clock_rate // 2} Hz, "
            "which this codec cannot carry; --codec l16 keeps it"
        )
    return filters


def _in_rfc_3551_order(track: Track, conversion: Conversion) -> list[str]:
    channels, speakers = track["channels"], _speakers(track)
    layout = "+".join(speakers) or "not named"
    order = RFC_3551_ORDERS.get(channels)
    if not order:
        conversion.warn(
            f"RFC 3551 has no order for {channels} channels, so they go in the file's order "
            f"and the receiver is not told their speakers ({layout})"
        )
        return []
    places = [_SURROUND.get(speaker, speaker) for speaker in speakers]
    if set(places) != set(order):
        # Every channel is kept, and received.wav has them in the file's order.
        places = sorted(order, key=WAV_SPEAKERS.__getitem__)
        conversion.warn(
            f"its speakers ({layout}) are not RFC 3551's for {channels} channels, "
            f"so the channels will play as {'+'.join(places)}"
        )
    if places == order:
        return []
    conversion.note(f"channels put in RFC 3551's order, {'+'.join(order)}")
    return [_pick([places.index(speaker) for speaker in order])]


def _speakers(track: Track) -> list[str]:
    """Each channel's speaker. Empty if the file does not name them, or if they do not matter."""
    layout = track.get("channel_layout", "")
    if listed := re.fullmatch(r"\d+ channels \((.*)\)", layout):
        return listed[1].split("+")
    # Mono and stereo have no LFE and no order to mend, which saves a start of FFmpeg.
    return channel_layouts().get(layout, []) if track["channels"] > 2 else []


def _guessed_speakers(channels: int) -> list[str]:
    if not 2 < channels <= _MOST_GUESSED_CHANNELS:
        return []
    return next(names for names in channel_layouts().values() if len(names) == channels)


def _pick(indices: list[int]) -> str:
    """Keeps these channels in this order. FFmpeg 5's pan filter would also remix them."""
    return f"channelmap=map={'|'.join(map(str, indices))}:channel_layout={len(indices)}c"


def _levels_db(
    source: Source, track: Track, wire: MediaFormat, filters: list[str]
) -> tuple[list[float], float, float]:
    """The RMS levels of the file's channels, of their mix, and of the mix after resampling."""
    mix = f"aresample,aformat=sample_fmts=s16:channel_layouts={wire.channels}c"
    chain = [_LEVELS, *filters, mix, _LEVELS, f"aresample={wire.clock_rate}", _LEVELS]
    log = source.filter_log(track, "-af", ",".join(chain))
    stages: dict[int, list[float]] = {}
    for stage, level in re.findall(r"^\[Parsed_astats_(\d+) .*RMS level dB: (\S+)$", log, re.M):
        stages.setdefault(int(stage), []).append(float(level))
    if len(stages) < 3:  # too few samples to measure
        return [], 0, 0
    levels, mixed, resampled = (stages[stage] for stage in sorted(stages))
    return levels[: track["channels"]], max(mixed), max(resampled)
