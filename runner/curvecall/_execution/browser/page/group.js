// Diffie-Hellman by our C, as WebAssembly. wasm/exports.c says what its functions do.

/** @import { Bytes } from "./bytes.js" */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {() => number} curve_at
 * @property {() => number} scalar_at
 * @property {() => number} agreed_at
 * @property {() => number} scalar_length
 * @property {() => number} secret_length
 * @property {() => number} point_length
 * @property {(bytes: number) => number} bind
 * @property {(which: number) => number} fix
 * @property {() => number} trim_scalar
 * @property {() => void} encapsulate
 * @property {() => number} decapsulate
 */

export const COUNTER_BYTES = 4;

// Instances of one module share the code that V8 has optimised.
/** @type {Map<string, Promise<WebAssembly.Module>>} */
const modules = new Map();

/** @param {string} url */
async function compile(url) {
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`${url} gave status ${response.status}`);
  }
  return WebAssembly.compile(await response.arrayBuffer());
}

export class Group {
  #engine;
  #memory;
  #scalar;

  /**
   * @param {string} url
   * @param {Bytes} description the struct `curve` of curve.h
   */
  static async load(url, description) {
    const module = modules.get(url) ?? compile(url);
    modules.set(url, module);
    const { exports } = await WebAssembly.instantiate(await module);
    return new Group(/** @type {Exports} */ (exports), description);
  }

  /**
   * @param {Exports} engine
   * @param {Bytes} description
   */
  constructor(engine, description) {
    const { buffer } = engine.memory; // it never grows, so views of it last
    this.#engine = engine;
    this.#memory = new Uint8Array(buffer);
    this.#memory.set(description, engine.curve_at());
    if (!engine.bind(description.length)) {
      throw new Error("the WebAssembly was built for another curve's field");
    }
    const agreedBytes = engine.point_length() + engine.secret_length() + COUNTER_BYTES;
    this.#scalar = new Uint8Array(buffer, engine.scalar_at(), engine.scalar_length());
    /** U, the secret and room for a counter. Each agreement overwrites it. */
    this.agreed = new Uint8Array(buffer, engine.agreed_at(), agreedBytes);
    /** U alone. */
    this.point = this.agreed.subarray(0, engine.point_length());
  }

  /**
   * Makes the tables that `encapsulate` needs. Each point is its x and then its y.
   * @param {Bytes} base
   * @param {Bytes} recipient
   */
  fix(base, recipient) {
    for (const [which, point] of [base, recipient].entries()) {
      this.#memory.set(point, this.#engine.agreed_at());
      if (!this.#engine.fix(which)) {
        throw new Error("a key is not on the curve");
      }
    }
  }

  /**
   * Agrees a one-time key with the recipient's. A draw that is refused tells nothing of the next.
   * @param {{getRandomValues(bytes: Bytes): unknown}} random
   */
  encapsulate(random) {
    do {
      random.getRandomValues(this.#scalar);
    } while (!this.#engine.trim_scalar());
    this.#engine.encapsulate();
  }

  /**
   * @param {Bytes} privateKey
   * @param {Bytes} point U
   */
  decapsulate(privateKey, point) {
    this.#scalar.set(privateKey);
    this.point.set(point);
    if (!this.#engine.decapsulate()) {
      throw new Error("the frame's point is invalid");
    }
  }
}
