// Makes a frame cipher from a spec of keys.py, and warms it up.
//
// A sealer and an opener take the frame's clear bytes, its RTP timestamp and the rest, and give the
// whole new frame. Calls may overlap. Their arguments must not change until they end.
import { fromBase64 } from "./bytes.js";
import { Ecies } from "./ecies.js";
import { Group } from "./group.js";
import { Sframe } from "./sframe.js";

/** @import { Bytes } from "./bytes.js" */

/**
 * @typedef {object} SframeSpec
 * @property {"sframe"} layer
 * @property {number} warmup_frames
 * @property {string} base_key
 */

/**
 * BrowserKeys.java says what the curve and its keys are.
 * @typedef {object} EciesSpec
 * @property {"ecies"} layer
 * @property {number} warmup_frames
 * @property {string} wasm a URL
 * @property {string} description
 * @property {string} base_point
 * @property {string} public_key
 * @property {string} [private_key] only an opener has it
 * @property {string} call_secret
 */

/** @typedef {SframeSpec | EciesSpec} Spec */
/** @typedef {(clear: Uint8Array, timestamp: number, rest: Bytes) => Promise<ArrayBuffer>} Step */
/** @typedef {{seal: Step}} Sealer */
/** @typedef {{open: Step}} Opener */

// The clear bytes and the rest of a frame of Opus, and of VP8's two kinds.
const WARMUP_SHAPES = [
  [0, 80],
  [3, 1200],
  [10, 6000],
];

/**
 * One spec must make only one sealer, as a second of SFrame's would use the same nonces.
 * @param {Spec} spec
 * @returns {Promise<Sealer>}
 */
export function newSealer(spec) {
  return warmedUp(spec, false);
}

/**
 * @param {Spec} spec
 * @returns {Promise<Opener>}
 */
export function newOpener(spec) {
  return warmedUp(spec, true);
}

/**
 * @param {Spec} spec
 * @param {boolean} opens
 */
async function warmedUp(spec, opens) {
  if (spec.layer === "sframe") {
    // Under another key, so that the call's counter starts at 0 and no nonce is used twice.
    const spareKey = crypto.getRandomValues(new Uint8Array(32));
    await rehearse(await Sframe.keyed(spareKey), spec.warmup_frames, opens);
    return Sframe.keyed(fromBase64(spec.base_key));
  }
  const group = await Group.load(spec.wasm, fromBase64(spec.description));
  group.fix(fromBase64(spec.base_point), fromBase64(spec.public_key));
  const ecies = new Ecies(group, fromBase64(spec.call_secret), fromBase64(spec.private_key ?? ""));
  await rehearse(ecies, spec.warmup_frames, opens);
  return ecies;
}

/**
 * @param {Sealer & Opener} cipher
 * @param {number} frames
 * @param {boolean} opens
 */
async function rehearse(cipher, frames, opens) {
  for (let number = 0; number < frames; number++) {
    const [clearBytes, restBytes] = WARMUP_SHAPES[number % WARMUP_SHAPES.length];
    const clear = new Uint8Array(clearBytes);
    const timestamp = 2 ** (number % 32); // V8 compiles again when it first meets a large number
    const frame = await cipher.seal(clear, timestamp, new Uint8Array(restBytes));
    if (opens) {
      await cipher.open(clear, timestamp, new Uint8Array(frame, clearBytes));
    }
  }
}
