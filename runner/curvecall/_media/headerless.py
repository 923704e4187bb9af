"""Sound files without a header, whose extension is all that says what they hold."""

from .._common.errors import BadInput

# FFmpeg scores its guess at a format from 0 to 100. A guess from the extension alone gets 50,
# and so may bare samples that it mistakes for MP3 or AMR.
_SCORE_OF_AN_EXTENSION = 50
_SCORE_OF_A_HEADER = 75

# Asterisk's names for 16-bit samples.
_SLN_RATES = {"": 8000, "44": 44_100} | {str(k): 1000 * k for k in (12, 16, 24, 32, 48, 96, 192)}
_TELEPHONY: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        (".ul", ".ulaw", ".ulw", ".mu", ".mulaw", ".pcmu"), ("-f", "mulaw", "-sample_rate", "8000")
    ),
    **dict.fromkeys((".al", ".alaw", ".alw", ".pcma"), ("-f", "alaw", "-sample_rate", "8000")),
    **{f".sln{k}": ("-f", "s16le", "-sample_rate", str(rate)) for k, rate in _SLN_RATES.items()},
    **{f".{codec}": ("-f", codec) for codec in ("g722", "g729", "gsm")},
}
# These extensions leave the encoding or the rate open.
_UNKNOWABLE = (".raw", ".pcm", ".vox", ".g711", ".g726", ".la", ".lu", ".s8", ".u8", ".s16", ".u16")


def headerless_options(name: str, suffix: str, probe_score: int) -> tuple[str, ...]:
    """FFmpeg's input options for a telephony file. A header outranks the extension."""
    if suffix in _UNKNOWABLE and probe_score <= _SCORE_OF_AN_EXTENSION:
        raise BadInput(
            f"media file {name} has no header that gives its encoding and rate; save it as WAV, "
            "or name it .ulaw, .alaw, .sln or .sln16 if it is one of those"
        )
    return _TELEPHONY.get(suffix, ()) if probe_score < _SCORE_OF_A_HEADER else ()
