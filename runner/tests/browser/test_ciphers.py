"""The page's ciphers in a worker of a real Chromium, against our Java and published vectors."""

import json
import os
import random
import shutil
import threading
from base64 import b64decode, b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browser import chromium
from native_curves import built_in
from product import ROOT, shared, unavailable
from test_native_group import hard_cases, on_the_ladder, published

from curvecall._common.errors import BadInput
from curvecall._execution.browser.keys import cipher_specs
from curvecall._execution.browser.webassembly import engine_file, obstacle_to_webassembly
from curvecall._jvm.conversation import Conversation
from curvecall._jvm.launch import java_command

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
PAGE = ROOT / "runner/curvecall/_execution/browser/page"
KEY_PAIR = ["public_key", "private_key"]
# The first bytes of Opus and of VP8, lengths around a block, and timestamps up to the last.
FRAMES = [
    (random.Random(1).randbytes(clear), timestamp, random.Random(2).randbytes(rest))
    for clear, timestamp, rest in [
        (0, 0, 0),
        (0, 960, 80),
        (3, 2**31, 15),
        (3, 2**32 - 1, 16),
        (10, 90_000, 9000),
        (10, 90_000, 17),
    ]
]


def as_json(value):
    return json.dumps(value, default=lambda data: b64encode(data).decode())


class Worker:
    """Does the steps of cipher_steps.js."""

    def __init__(self, worker, site):
        self._worker, self._site = worker, site

    def do(self, step, *arguments):
        script = "text => { const [step, ...rest] = JSON.parse(text); return steps[step](...rest) }"
        results = self._worker.evaluate(script, as_json([step, *arguments]))
        return [result if result is None else b64decode(result) for result in results]

    def specs(self, layer, curve, warmup_frames=3):
        changes = {"warmup_frames": warmup_frames}
        if layer == "ecies":
            changes["wasm"] = Path(shutil.copy(engine_file(curve), self._site)).name
        return [spec | changes for spec in cipher_specs(layer, curve)]


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    if obstacle := obstacle_to_webassembly():
        unavailable(obstacle)
    site = shutil.copytree(PAGE, tmp_path_factory.mktemp("ciphers") / "site")
    shutil.copy(HERE / "cipher_steps.js", site)
    (site / "empty.html").write_text("")
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with chromium(site.parent / "profile") as tab:
            tab.open(f"http://127.0.0.1:{server.server_port}/empty.html")
            with tab.page.expect_worker() as started:
                tab.evaluate("self.kept = new Worker('cipher_steps.js', {type: 'module'}), null")
            started.value.evaluate("import('/cipher_steps.js').then(() => null)")
            yield Worker(started.value, site)
        server.shutdown()


@pytest.fixture(scope="module")
def java():
    command = java_command("tools", ["-XX:TieredStopAtLevel=1"], str(HERE / "JavaPeer.java"))
    peer = Conversation(command, os.environ, reply_start=b'{"')
    yield lambda *question: json.loads(peer.reply_to(as_json(question)))["answer"]
    peer.close()


def from_a_file(name):
    entry = built_in()[name].entry
    return json.dumps({key: entry[key] for key in ("p", "a", "b", "n", "h", "gx", "gy")})


def to_open(frames, sealed):
    pairs = zip(frames, sealed, strict=True)
    return [(clear, timestamp, data[len(clear) :]) for (clear, timestamp, _), data in pairs]


def whole(frames):
    return [clear + rest for clear, _, rest in frames]


@pytest.mark.parametrize(
    ("layer", "curve"),
    [
        ("sframe", "P-256"),
        *(("ecies", name) for name in ("EW256357", "P-256", "Curve25519", "X25519", "X448")),
        pytest.param("ecies", None, id="ecies-from-a-file"),
    ],
)
def test_frames_of_the_browser_open_in_java_and_the_reverse(worker, java, layer, curve):
    curve = curve or from_a_file("numsp256t1")
    keys = java("agree", layer, curve)
    sealer, opener = (
        {name: keys.get(name, value) for name, value in spec.items()}
        for spec in worker.specs(layer, curve)
    )
    # SFrame's header grows at its 9th frame and at its 257th.
    frames = FRAMES + FRAMES[1:2] * (260 if layer == "sframe" else 0)
    seqs = range(len(frames)) if layer == "sframe" else [timestamp for _, timestamp, _ in frames]

    def in_java(step, frames):
        pairs = zip(frames, seqs, strict=True)
        return [clear + b64decode(java(step, clear, seq, rest)) for (clear, _, rest), seq in pairs]

    ours, theirs = worker.do("seal", sealer, frames), in_java("seal", frames)
    assert in_java("open", to_open(frames, ours)) == whole(frames)
    assert worker.do("open", opener, to_open(frames, theirs)[::-1]) == whole(frames)[::-1]
    assert all(data.startswith(clear) for (clear, _, _), data in zip(frames, ours, strict=True))
    if layer == "sframe":
        assert ours == theirs


def test_sframe_gives_the_vector_of_rfc_9605(worker):
    vectors = json.loads(shared("vectors/sframe-rfc9605.json").read_text())["sframe"]
    (vector,) = [each for each in vectors if each["cipher_suite"] == 4]
    key, clear, plain, sealed = (
        bytes.fromhex(vector[name]) for name in ("base_key", "metadata", "pt", "ct")
    )
    do = partial(worker.do, "sframe", key, vector["kid"])
    assert do(vector["ctr"], "seal", [(clear, 0, plain)]) == [clear + sealed]
    assert do(0, "open", [(clear, 0, sealed)]) == [clear + plain]


def flipped(data):
    """With one bit changed, for each byte."""
    return [data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :] for i in range(len(data))]


@pytest.mark.parametrize(
    ("layer", "curve"), [("sframe", "P-256"), ("ecies", "EW256357"), ("ecies", "X25519")]
)
def test_a_wrong_key_or_altered_bytes_open_nothing(worker, layer, curve):
    sealer, opener = worker.specs(layer, curve)
    frames = FRAMES[3:4]
    ((clear, timestamp, sealed),) = good = to_open(frames, worker.do("seal", sealer, frames))
    bad = [(clear, timestamp, other) for other in flipped(sealed)]
    bad += [(other, timestamp, sealed) for other in (*flipped(clear), b"")]
    bad += [(clear, timestamp, sealed[:length]) for length in range(len(sealed))]
    bad += [(clear, timestamp, sealed + bytes(16))]
    if layer == "ecies":
        bad += [(clear, timestamp - 1, sealed)]
    assert worker.do("open", opener, bad + good) == [None] * len(bad) + whole(frames)

    _, stranger = worker.specs(layer, curve)
    for names in [["base_key"]] if layer == "sframe" else [KEY_PAIR, ["call_secret"]]:
        wrong = opener | {name: stranger[name] for name in names}
        assert worker.do("open", wrong, good) == [None]


def test_each_ecies_frame_has_its_own_key_and_the_sender_no_private_one(worker):
    sealer, _ = worker.specs("ecies", "EW256357")
    assert "private_key" not in sealer
    assert len({frame[:65] for frame in worker.do("seal", sealer, FRAMES[1:2] * 20)}) == 20


@pytest.mark.parametrize("name", ["EW256357", "P-256", "secp256k1", "numsp256t1", "Curve25519"])
def test_the_webassembly_gives_the_native_engines_vectors(worker, name):
    curve = built_in()[name]
    spec, _ = worker.specs("ecies", name)
    cases = hard_cases(curve) + (published(curve) if name in ("EW256357", "P-256") else [])
    for point in {case.point for case in cases}:
        chosen = [case for case in cases if case.point == point]
        products = [curve.encoded(case.product) for case in chosen]
        xs = [product[: curve.length] for product in products]
        scalars, encoded = [curve.scalar(case.k) for case in chosen], curve.encoded(point)
        from_tables = worker.do("encapsulate", spec, encoded, encoded, [[k] for k in scalars])
        assert from_tables == [b"\4" + both + x for both, x in zip(products, xs, strict=True)]
        assert worker.do("decapsulate", spec, [(k, b"\4" + encoded) for k in scalars]) == xs


@pytest.mark.parametrize("name", ["X25519", "X448"])
def test_the_ladder_gives_its_vectors_and_refuses_a_small_order(worker, name):
    curve = built_in()[name]
    spec, _ = worker.specs("ecies", name)

    def u_of(point):
        return point[0].to_bytes(curve.length, "little")

    cases = on_the_ladder(curve, "once")
    found = worker.do("decapsulate", spec, [(curve.scalar(c.k), u_of(c.point)) for c in cases])
    assert found == [u_of(case.product) if any(case.product) else None for case in cases]
    assert None in found
    cases, base = on_the_ladder(curve, "fixed"), curve.encoded(curve.base)
    found = worker.do("encapsulate", spec, base, base, [[curve.scalar(c.k)] for c in cases])
    assert found == [u_of(case.product) * 2 for case in cases]


def test_a_draw_outside_1_to_n_is_drawn_again(worker):
    curve = built_in()["P-256"]
    spec, _ = worker.specs("ecies", "P-256")
    draws = [curve.scalar(k) for k in (0, curve.n, curve.n + 1, 2**256 - 1, 1)]
    base = curve.encoded(curve.base)
    assert worker.do("encapsulate", spec, base, base, [draws]) == [b"\4" + base + base[:32]]


def test_a_module_of_another_field_is_refused(worker):
    sealer, _ = worker.specs("ecies", "EW256357")
    other, _ = worker.specs("ecies", "P-256")
    with pytest.raises(Exception, match="built for another curve's field"):
        worker.do("seal", sealer | {"wasm": other["wasm"]}, FRAMES)


def test_a_curve_that_native_lacks_is_refused():
    for ask in (engine_file, partial(cipher_specs, "ecies")):
        with pytest.raises(BadInput, match=r"^B-571 does not fit the native engine"):
            ask("B-571")
