// The worker that seals and opens a peer's frames, and notes when it did.
import { toBase64 } from "./bytes.js";
import { newOpener, newSealer } from "./ciphers.js";

/** @typedef {RTCEncodedAudioFrame | RTCEncodedVideoFrame} Frame */
/** @typedef {import("./ciphers.js").Step} Step */
/** @typedef {"seal" | "open"} Work */
/** @typedef {{rtpTimestamp: number, timestamp?: number}} Metadata */

// The packetiser and the receiver read VP8's own header: RFC 6386, section 9.1.
const KEY_HEADER_BYTES = 10;
const DELTA_HEADER_BYTES = 3;

/** @type {Partial<Record<Work, Step>>} */
const steps = {};
/** @type {Record<Work, {data?: ArrayBuffer}[]>} */
const logs = { seal: [], open: [] };
let pageOrigin = 0;

const now = () => performance.timeOrigin - pageOrigin + performance.now();

/**
 * Resolves to whether the frame may go on.
 * @param {Work} work
 * @param {Frame} frame
 */
async function change(work, frame) {
  const start = now();
  const bytes = new Uint8Array(frame.data);
  if (!bytes.length) {
    return true; // padding
  }
  const metadata = /** @type {Metadata} */ (frame.getMetadata());
  const timestamp = metadata.rtpTimestamp;
  const isVideo = "type" in frame;
  const isKey = isVideo && ((bytes[0] ?? 0) & 1) === 0;
  const step = steps[work];
  let ok = true;
  if (step) {
    const clear = isVideo ? (isKey ? KEY_HEADER_BYTES : DELTA_HEADER_BYTES) : 0;
    try {
      frame.data = await step(bytes.subarray(0, clear), timestamp, bytes.subarray(clear));
    } catch (error) {
      if (work === "seal") {
        throw error;
      }
      ok = false;
    }
  }
  const end = now();
  const sizes = { before: bytes.length, after: frame.data.byteLength };
  const entry = { timestamp, start, end, ok, key: isKey, captured_us: metadata.timestamp };
  // A copy for the film of what was shown, as the frame's own data goes on to the decoder.
  const data = isVideo && ok && work === "open" ? frame.data.slice(0) : undefined;
  logs[work].push({ ...entry, ...sizes, data });
  return ok;
}

/**
 * Each frame is begun as it comes. Only handing it on waits for the one before.
 * @param {RTCRtpScriptTransformer} transformer
 */
async function pass({ readable, writable, options }) {
  const reader = readable.getReader();
  const writer = writable.getWriter();
  let earlier = Promise.resolve();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    const frame = next.value;
    const changed = change(options.work, frame);
    earlier = earlier.then(async () => {
      if (await changed) {
        await writer.write(frame);
      }
    });
  }
}

/** @param {{data?: ArrayBuffer}} entry */
function asText(entry) {
  return { ...entry, data: entry.data ? toBase64([entry.data]) : "" };
}

self.addEventListener("rtctransform", (event) => {
  void pass(/** @type {RTCTransformEvent} */ (event).transformer);
});

self.addEventListener("message", async ({ data }) => {
  try {
    if (data.setUp) {
      const { origin, sealer, opener } = data.setUp;
      pageOrigin = origin;
      if (sealer) {
        const cipher = await newSealer(sealer);
        steps.seal = cipher.seal.bind(cipher);
      }
      if (opener) {
        const cipher = await newOpener(opener);
        steps.open = cipher.open.bind(cipher);
      }
    }
    self.postMessage({ logs: { seal: logs.seal, open: logs.open.map(asText) } });
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
});
