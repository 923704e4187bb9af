// Our Java's ecies with its default options: U || c || tag, by KDF2 with SHA-512, AES-128-CBC and
// HMAC-SHA-512. The curve's arithmetic is our C, and the rest is WebCrypto.
import { Scratch, openedFrame, put, putNumber } from "./bytes.js";
import { COUNTER_BYTES } from "./group.js";

/** @import { Bytes } from "./bytes.js" */
/** @import { Group } from "./group.js" */

const BLOCK_BYTES = 16;
const AES_KEY_BYTES = 16;
const HASH_BYTES = 64; // also of the MAC's key, and of the tag
const LONG_BYTES = 8;
// A key encrypts one frame only, which makes a zero IV safe.
const CBC = { name: "AES-CBC", iv: new Uint8Array(BLOCK_BYTES) };
const HMAC = { name: "HMAC", hash: "SHA-512" };

export class Ecies {
  #group;
  #callSecret;
  #privateKey;
  #keys = new Uint8Array(2 * HASH_BYTES);
  #aesKey = this.#keys.subarray(0, AES_KEY_BYTES);
  #macKey = this.#keys.subarray(AES_KEY_BYTES, AES_KEY_BYTES + HASH_BYTES);
  #macInput = new Scratch();

  /**
   * @param {Group} group with its points fixed
   * @param {Bytes} callSecret
   * @param {Bytes} privateKey empty at the sender
   */
  constructor(group, callSecret, privateKey) {
    this.#group = group;
    this.#callSecret = callSecret;
    this.#privateKey = privateKey;
  }

  /**
   * @param {Uint8Array} clear
   * @param {number} timestamp
   * @param {Bytes} payload
   */
  async seal(clear, timestamp, payload) {
    const { point } = this.#group;
    const paddedBytes = payload.length - (payload.length % BLOCK_BYTES) + BLOCK_BYTES;
    const frame = new Uint8Array(clear.length + point.length + paddedBytes + HASH_BYTES);
    this.#group.encapsulate(crypto);
    let at = put(frame, 0, clear);
    at = put(frame, at, point);
    const [aes, mac] = await this.#deriveKeys("encrypt", "sign");
    const encrypted = new Uint8Array(await crypto.subtle.encrypt(CBC, aes, payload));
    at = put(frame, at, encrypted);
    const tag = await crypto.subtle.sign(HMAC, mac, this.#tagged(encrypted, clear, timestamp));
    frame.set(new Uint8Array(tag), at);
    return frame.buffer;
  }

  /**
   * @param {Uint8Array} clear
   * @param {number} timestamp
   * @param {Bytes} sealed
   */
  async open(clear, timestamp, sealed) {
    const pointBytes = this.#group.point.length;
    const encrypted = sealed.subarray(pointBytes, -HASH_BYTES);
    if (encrypted.length === 0 || encrypted.length % BLOCK_BYTES !== 0) {
      throw new Error(`no ECIES frame has ${sealed.length} bytes`);
    }
    this.#group.decapsulate(this.#privateKey, sealed.subarray(0, pointBytes));
    const [aes, mac] = await this.#deriveKeys("decrypt", "verify");
    const tag = sealed.subarray(-HASH_BYTES);
    if (!(await crypto.subtle.verify(HMAC, mac, tag, this.#tagged(encrypted, clear, timestamp)))) {
      throw new Error("the frame was altered, or is for another key");
    }
    return openedFrame(clear, await crypto.subtle.decrypt(CBC, aes, encrypted));
  }

  /**
   * Reads what the group has just agreed before it first waits, as the next frame overwrites that.
   * @param {KeyUsage} aesUse
   * @param {KeyUsage} macUse
   */
  async #deriveKeys(aesUse, macUse) {
    const blocks = Promise.all([this.#kdfBlock(1), this.#kdfBlock(2)]);
    this.#group.agreed.fill(0);
    const [first, second] = await blocks;
    this.#keys.set(new Uint8Array(first));
    this.#keys.set(new Uint8Array(second), HASH_BYTES);
    const keys = Promise.all([
      crypto.subtle.importKey("raw", this.#aesKey, CBC.name, false, [aesUse]),
      crypto.subtle.importKey("raw", this.#macKey, HMAC, false, [macUse]),
    ]);
    this.#keys.fill(0);
    return keys;
  }

  /** @param {number} counter */
  #kdfBlock(counter) {
    const { agreed } = this.#group;
    putNumber(agreed, agreed.length - COUNTER_BYTES, COUNTER_BYTES, counter);
    return crypto.subtle.digest(HMAC.hash, agreed);
  }

  /**
   * What the tag covers: c, then Param #2, then that parameter's length in bits.
   * @param {Bytes} encrypted
   * @param {Uint8Array} clear
   * @param {number} timestamp
   */
  #tagged(encrypted, clear, timestamp) {
    const paramBytes = clear.length + LONG_BYTES + this.#callSecret.length;
    const input = this.#macInput.take(encrypted.length + paramBytes + LONG_BYTES);
    let at = put(input, 0, encrypted);
    at = put(input, at, clear);
    at = putNumber(input, at, LONG_BYTES, timestamp);
    at = put(input, at, this.#callSecret);
    putNumber(input, at, LONG_BYTES, 8 * paramBytes);
    return input;
  }
}
