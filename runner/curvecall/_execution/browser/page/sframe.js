// RFC 9605 with AES_128_GCM_SHA256_128, on WebCrypto. A frame's clear bytes are the metadata.
import { Scratch, openedFrame, put, putNumber } from "./bytes.js";

/** @import { Bytes } from "./bytes.js" */

const CIPHER_SUITE = 4;
const KEY_BITS = 128;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
// Set in a half of the first byte if its other three bits are a length less one, not a value.
const EXTENDED = 8;

/**
 * The bytes that a number takes after a header's first.
 * @param {number} number
 */
function extraBytes(number) {
  if (number < EXTENDED) {
    return 0;
  }
  let bytes = 1;
  while (number >= 256 ** bytes) {
    bytes++;
  }
  return bytes;
}

/** @param {number} number */
function halfByte(number) {
  return number < EXTENDED ? number : EXTENDED | (extraBytes(number) - 1);
}

/** @param {number} half */
function extraBytesAfter(half) {
  return half < EXTENDED ? 0 : half - EXTENDED + 1;
}

/**
 * Section 4.4.2.
 * @param {string} label
 * @param {number} keyId
 */
function derivation(label, keyId) {
  const info = new Uint8Array(label.length + 8 + 2);
  let at = put(info, 0, new TextEncoder().encode(label));
  at = putNumber(info, at, 8, keyId);
  putNumber(info, at, 2, CIPHER_SUITE);
  return { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(0), info };
}

export class Sframe {
  #key;
  #salt;
  #keyId;
  #counter;
  #nonce = new Uint8Array(NONCE_BYTES);
  #associated = new Scratch();

  /**
   * @param {Bytes} baseKey
   * @param {number} keyId
   * @param {number} counter that of the first frame to be sealed
   */
  static async keyed(baseKey, keyId = 0, counter = 0) {
    const { subtle } = crypto;
    const base = await subtle.importKey("raw", baseKey, "HKDF", false, ["deriveKey", "deriveBits"]);
    const ofKey = derivation("SFrame 1.0 Secret key ", keyId);
    const ofSalt = derivation("SFrame 1.0 Secret salt ", keyId);
    const aes = { name: "AES-GCM", length: KEY_BITS };
    const key = await subtle.deriveKey(ofKey, base, aes, false, ["encrypt", "decrypt"]);
    const salt = await subtle.deriveBits(ofSalt, base, 8 * NONCE_BYTES);
    return new Sframe(key, new Uint8Array(salt), keyId, counter);
  }

  /**
   * @param {CryptoKey} key
   * @param {Bytes} salt
   * @param {number} keyId
   * @param {number} counter
   */
  constructor(key, salt, keyId, counter) {
    this.#key = key;
    this.#salt = salt;
    this.#keyId = keyId;
    this.#counter = counter;
  }

  /**
   * @param {Uint8Array} clear
   * @param {number} _timestamp
   * @param {Bytes} payload
   */
  async seal(clear, _timestamp, payload) {
    const counter = this.#counter++;
    const headerEnd = clear.length + 1 + extraBytes(this.#keyId) + extraBytes(counter);
    const frame = new Uint8Array(headerEnd + payload.length + TAG_BYTES);
    let at = put(frame, 0, clear);
    frame[at++] = (halfByte(this.#keyId) << 4) | halfByte(counter);
    at = putNumber(frame, at, extraBytes(this.#keyId), this.#keyId);
    putNumber(frame, at, extraBytes(counter), counter);
    const gcm = this.#gcm(frame.subarray(clear.length, headerEnd), clear);
    frame.set(new Uint8Array(await crypto.subtle.encrypt(gcm, this.#key, payload)), headerEnd);
    return frame.buffer;
  }

  /**
   * @param {Uint8Array} clear
   * @param {number} _timestamp
   * @param {Bytes} sealed
   */
  async open(clear, _timestamp, sealed) {
    const headerBytes = 1 + extraBytesAfter(sealed[0] >> 4) + extraBytesAfter(sealed[0] & 15);
    if (sealed.length < headerBytes + TAG_BYTES) {
      throw new Error(`no SFrame frame has ${sealed.length} bytes`);
    }
    const gcm = this.#gcm(sealed.subarray(0, headerBytes), clear);
    const plain = await crypto.subtle.decrypt(gcm, this.#key, sealed.subarray(headerBytes));
    return openedFrame(clear, plain);
  }

  /**
   * Section 4.4.3. The next call overwrites the buffers.
   * @param {Bytes} header
   * @param {Uint8Array} metadata
   */
  #gcm(header, metadata) {
    const iv = this.#nonce;
    const counterHalf = header[0] & 15;
    iv.set(this.#salt);
    if (counterHalf < EXTENDED) {
      iv[NONCE_BYTES - 1] ^= counterHalf;
    }
    for (let i = 1; i <= extraBytesAfter(counterHalf); i++) {
      iv[NONCE_BYTES - i] ^= header[header.length - i];
    }
    const additionalData = this.#associated.take(header.length + metadata.length);
    additionalData.set(header);
    additionalData.set(metadata, header.length);
    return { name: "AES-GCM", iv, additionalData };
  }
}
