"""What a browser is asked to run, and what is read from the wire, with no browser."""

import struct
from base64 import b64encode

import pytest
from product import refusal

from curvecall._common.errors import Failure
from curvecall._execution.browser.devices import capture_file, digests_of_camera
from curvecall._execution.browser.handshakes import check_group
from curvecall._execution.browser.messages import Captured, Frame
from curvecall._execution.browser.pictures import places_in
from curvecall._execution.programs.journal import Datagram
from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan
from curvecall_analysis._metrics.formulas.video import freezes_in_browser
from curvecall_analysis.format.browser import Viewing


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--suite", "srtp"), "It runs none, dtls-srtp, sframe+dtls-srtp and ecies+dtls-srtp"),
        (("--suite", "dtls-srtp:version=1.2"), "cannot run dtls-srtp"),
        (("--curve", "ephemeral"), "no new curve"),
        (("--curve", "K-571"), "only the curves of native"),
        (("--parties", 3), "no forwarding server"),
        (("--media", "audio", "--ptime", 25, "--duration", 1), "50 or 60 ms, not 25"),
        (("--duration", 121), "at most 120 s"),
        (("--media", "audio", "--codec", "l16", "--duration", 1), "pcmu, pcma or opus"),
    ],
)
def test_what_a_browser_cannot_do_is_refused(tmp_path, flags, cause):
    assert cause in refusal("run", "--endpoint", "browser", *flags, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def server_hello(group):
    extensions = struct.pack(">HHH HHHH32x", 43, 2, 0xFEFC, 51, 36, group, 32)
    body = struct.pack(">H32xBHBH", 0xFEFD, 0, 0x1301, 0, len(extensions)) + extensions
    payload = bytes([22, *bytes(12), 2, *bytes(11)]) + body
    return Datagram(False, 17, b"", payload, len(payload), 0, [0])


@pytest.mark.parametrize(
    ("wanted", "group", "cause"),
    [
        ("x25519", 0x11EC, "agreed x25519-mlkem768, and the arm says x25519"),
        ("x25519-mlkem768", 0x001D, "agreed x25519, and"),
        ("x25519", 0x0017, "the group 0x0017"),
        (None, 0x001D, "ignores --disable-webrtc-encryption"),
    ],
)
def test_a_browser_that_ignores_a_flag_fails_the_trial(wanted, group, cause):
    check_group("x25519", [server_hello(0x001D)])
    with pytest.raises(Failure, match=cause):
        check_group(wanted, [server_hello(group)])


def camera(*digests):
    return [
        Captured(captured_us=40_000 * n, digest=b64encode(each)) for n, each in enumerate(digests)
    ]


def sealed(*times_us):
    sizes = {"start": 0, "end": 0, "ok": True, "key": False, "before": 1, "after": 1}
    return [Frame(timestamp=n, captured_us=us, **sizes) for n, us in enumerate(times_us)]


def test_a_frame_finds_its_picture_though_the_camera_skips_one_and_the_file_loops():
    file, pictures = [b"a", b"b", b"b", b"c"], camera(b"b", b"b", b"a", b"c")
    assert places_in(file, pictures, sealed(39_996, 80_004, 120_000)) == {0: 2, 1: 4, 2: 7}
    with pytest.raises(Failure, match="does not give the pictures"):
        places_in(file, camera(b"d"), [])
    with pytest.raises(Failure, match="ignores --enable-blink-features"):
        places_in(file, pictures, sealed(None))


@pytest.mark.parametrize(
    ("shown", "freezes"),
    [
        ({n: 40 * n for n in range(50)}, {}),
        ({n: 40 * n for n in range(20)}, {19: 1240}),  # it never ends
        ({n: 40 * (n - 10) for n in range(10, 50)}, {-1: 440}),
        ({n: 40 * n + 300 * (n > 5) for n in range(50)}, {5: 340}),  # all come, but late
        ({}, {-1: 2000}),
    ],
)
def test_a_freeze_counts_wherever_it_is(shown, freezes):
    viewing = Viewing(pictures=50, shown=shown, film_start=0, height=None, ssim=0)
    assert freezes_in_browser(viewing, 40.0) == freezes


def test_the_camera_has_pictures_to_spare_when_the_film_ends_with_the_call(tmp_path):
    flags = {"endpoint": ["browser"], "media": ["video"], "duration": 5}
    [medium] = make_plan(load_experiment(None, flags), tmp_path).media.values()
    pictures = digests_of_camera(capture_file(medium, 5, tmp_path))
    assert (len(pictures), len(set(pictures))) == (175, 125)
