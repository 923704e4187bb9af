// One end of a call. The runner calls these functions, and carries the descriptions between ends.
import { Camera, Screen, Sound } from "./recording.js";

/**
 * @typedef {object} Terms
 * @property {"audio" | "video"} kind
 * @property {string} codec its MIME type
 * @property {RTCRtpTransceiverDirection} direction
 * @property {boolean} encrypts
 * @property {number | null} max_bitrate
 * @property {object | null} sealer
 * @property {object | null} opener
 */

const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const worker = new Worker(new URL("transform.js", import.meta.url), { type: "module" });

/** @type {Terms} */
let terms;
/** @type {RTCPeerConnection} */
let connection;
/** @type {RTCRtpTransceiver} */
let transceiver;
/** @type {Promise<number>} */
let connected;
/** @type {{spoken?: Sound, heard?: Sound, camera?: Camera, screen?: Screen}} */
const recordings = {};

/** @param {object} question */
function askWorker(question) {
  return new Promise((resolve, reject) => {
    worker.onerror = () => reject(new Error("its worker failed"));
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data));
    worker.postMessage(question);
  });
}

/** @param {Terms} given */
export async function setUp(given) {
  if (!crossOriginIsolated || !("RTCRtpScriptTransform" in globalThis)) {
    throw new Error("it is too old for encoded transforms with a fine clock");
  }
  terms = given;
  const { sealer, opener } = terms;
  await askWorker({ setUp: { origin: performance.timeOrigin, sealer, opener } });
}

/**
 * Offers a new call, or answers one. Resolves to its description, with its own candidates.
 * @param {string | null} offer
 */
export async function describe(offer) {
  connection = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  if (offer) {
    await connection.setRemoteDescription({ type: "offer", sdp: offer });
  }
  transceiver = connection.getTransceivers()[0] ?? connection.addTransceiver(terms.kind);
  transceiver.direction = terms.direction;
  const codecs = RTCRtpReceiver.getCapabilities(terms.kind)?.codecs ?? [];
  const wanted = [terms.codec.toLowerCase(), "video/rtx"];
  transceiver.setCodecPreferences(codecs.filter((c) => wanted.includes(c.mimeType.toLowerCase())));
  transceiver.sender.transform = new RTCRtpScriptTransform(worker, { work: "seal" });
  transceiver.receiver.transform = new RTCRtpScriptTransform(worker, { work: "open" });
  connected = new Promise((resolve) => {
    // Without encryption, only ICE ever connects.
    const state = () => connection[terms.encrypts ? "connectionState" : "iceConnectionState"];
    const check = () => state() === "connected" && resolve(performance.now());
    connection.onconnectionstatechange = connection.oniceconnectionstatechange = check;
  });
  const onLoopback = new Promise((resolve) => {
    connection.onicecandidate = ({ candidate }) => {
      if (!candidate || (candidate.address === "127.0.0.1" && candidate.protocol === "udp")) {
        resolve(candidate?.port ?? null);
      }
    };
  });
  await connection.setLocalDescription();
  return { port: await onLoopback, sdp: connection.localDescription?.sdp };
}

/** @param {string} sdp */
export async function takeAnswer(sdp) {
  await connection.setRemoteDescription({ type: "answer", sdp });
}

/** @param {number} port the relay's, which is all that it ever learns of its peer */
export async function dial(port) {
  const candidate = `candidate:1 1 udp 2130706431 127.0.0.1 ${port} typ host`;
  await connection.addIceCandidate({ candidate, sdpMLineIndex: 0 });
}

/** @param {number} ms */
export function wait(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms, null));
}

/**
 * Resolves to when it had its keys, or to null.
 * @param {number} patienceMs
 */
export function awaitKeys(patienceMs) {
  return Promise.race([connected, wait(patienceMs)]);
}

export function listen() {
  const screen = /** @type {HTMLVideoElement} */ (document.querySelector("video"));
  const { track } = transceiver.receiver;
  screen.srcObject = new MediaStream([track]); // a track that nothing plays is never decoded
  if (terms.kind === "audio") {
    recordings.heard = new Sound(track);
  } else {
    recordings.screen = new Screen(track, screen);
  }
}

/** The fake device opens only now, so that every call begins at the start of its file. */
export async function speak() {
  const { sender } = transceiver;
  if (terms.max_bitrate) {
    const parameters = sender.getParameters();
    parameters.encodings.forEach((each) => (each.maxBitrate = terms.max_bitrate ?? 0));
    await sender.setParameters(parameters);
  }
  const wanted = terms.kind === "audio" ? { audio: UNPROCESSED } : { video: true };
  const [track] = (await navigator.mediaDevices.getUserMedia(wanted)).getTracks();
  if (terms.kind === "audio") {
    recordings.spoken = new Sound(track);
  } else {
    recordings.camera = new Camera(track);
  }
  await sender.replaceTrack(track);
}

export async function statistics() {
  return [...(await connection.getStats()).values()];
}

/** What it has sent and received, without headers and padding. */
export async function mediaBytes() {
  const streams = (await statistics()).filter((each) => /^(in|out)bound-rtp$/.test(each.type));
  return streams.map((each) => each.bytesSent ?? each.bytesReceived);
}

/** It still sends what is in its pacer, and repairs. */
export async function fallSilent() {
  const { sender } = transceiver;
  const { track } = sender;
  await sender.replaceTrack(null);
  track?.stop();
}

export async function stopProbing() {
  const parameters = transceiver.sender.getParameters();
  parameters.encodings.forEach((each) => (each.active = false));
  await transceiver.sender.setParameters(parameters);
}

export async function report() {
  const { logs } = await askWorker({});
  for (const [name, recording] of Object.entries(recordings)) {
    logs[name] = await recording.report();
  }
  return logs;
}

export function hangUp() {
  connection.close();
}
