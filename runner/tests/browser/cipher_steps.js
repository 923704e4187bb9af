// What test_ciphers.py does in the worker. Bytes come and go in base 64, and a refusal is null.
import { fromBase64 } from "./bytes.js";
import { newOpener, newSealer } from "./ciphers.js";
import { Group } from "./group.js";
import { Sframe } from "./sframe.js";

const toBase64 = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes)));

// All the frames are under way at once.
function all(cipher, step, frames) {
  const started = frames.map(([clear, timestamp, rest]) =>
    cipher[step](fromBase64(clear), timestamp, fromBase64(rest)).then(toBase64, () => null),
  );
  return Promise.all(started);
}

self.steps = {
  seal: async (spec, frames) => all(await newSealer(spec), "seal", frames),

  open: async (spec, frames) => all(await newOpener(spec), "open", frames),

  sframe: async (baseKey, keyId, counter, step, frames) =>
    all(await Sframe.keyed(fromBase64(baseKey), keyId, counter), step, frames),

  // U and the secret, from the first of each list of draws that is a scalar.
  async encapsulate(spec, base, recipient, listsOfDraws) {
    const group = await Group.load(spec.wasm, fromBase64(spec.description));
    group.fix(fromBase64(base), fromBase64(recipient));
    return listsOfDraws.map((draws) => {
      group.encapsulate({ getRandomValues: (bytes) => bytes.set(fromBase64(draws.shift())) });
      return toBase64(group.agreed.slice(0, -4));
    });
  },

  async decapsulate(spec, keysAndPoints) {
    const group = await Group.load(spec.wasm, fromBase64(spec.description));
    return keysAndPoints.map(([key, point]) => {
      try {
        group.decapsulate(fromBase64(key), fromBase64(point));
      } catch {
        return null;
      }
      return toBase64(group.agreed.slice(group.point.length, -4));
    });
  },
};
