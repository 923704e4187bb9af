// What the ciphers and the recordings do with bytes.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** @param {string} text */
export function fromBase64(text) {
  return Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
}

/**
 * Not through a Blob, as reading one may never end in a container.
 * @param {ArrayBuffer[]} parts
 * @returns {string}
 */
export function toBase64(parts) {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.byteLength, 0));
  parts.reduce((at, part) => put(whole, at, new Uint8Array(part)), 0);
  return /** @type {any} */ (whole).toBase64(); // TypeScript does not know it yet
}

/**
 * Writes a whole number below 2^53 in big-endian order, and returns where it ends.
 * @param {Bytes} bytes
 * @param {number} at
 * @param {number} length
 * @param {number} value
 */
export function putNumber(bytes, at, length, value) {
  let rest = value;
  for (let i = at + length - 1; i >= at; i--) {
    bytes[i] = rest % 256;
    rest = Math.floor(rest / 256);
  }
  return at + length;
}

/**
 * Writes the part, and returns where it ends.
 * @param {Bytes} bytes
 * @param {number} at
 * @param {Uint8Array} part
 */
export function put(bytes, at, part) {
  bytes.set(part, at);
  return at + part.length;
}

/**
 * An opened frame's data.
 * @param {Uint8Array} clear
 * @param {ArrayBuffer} plain
 */
export function openedFrame(clear, plain) {
  if (clear.length === 0) {
    return plain;
  }
  const frame = new Uint8Array(clear.length + plain.byteLength);
  frame.set(clear);
  frame.set(new Uint8Array(plain), clear.length);
  return frame.buffer;
}

/** Room for an input of WebCrypto. That copies its inputs at once, so all frames can share one. */
export class Scratch {
  #bytes = new Uint8Array(0);

  /** @param {number} length */
  take(length) {
    if (this.#bytes.length < length) {
      this.#bytes = new Uint8Array(2 * length);
    }
    return this.#bytes.subarray(0, length);
  }
}
