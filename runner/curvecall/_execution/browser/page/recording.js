// What a peer captured and played, and when.
import { toBase64 } from "./bytes.js";

/**
 * @param {MediaStreamTrack} track
 * @param {(chunk: any, time: number) => unknown} take
 */
async function follow(track, take) {
  // TypeScript does not know this class on a page, where only Chromium has it.
  const Processor = /** @type {any} */ (globalThis).MediaStreamTrackProcessor;
  const reader = new Processor({ track, maxBufferSize: 100 }).readable.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    await take(next.value, performance.now());
    next.value.close();
  }
}

/** Mixed to one channel. */
export class Sound {
  rate = 0;
  /** @type {Float32Array<ArrayBuffer>[]} */
  chunks = [];
  /** @type {number[]} */
  times = [];

  /** @param {MediaStreamTrack} track */
  constructor(track) {
    void follow(track, (/** @type {AudioData} */ data, time) => {
      const samples = new Float32Array(data.numberOfFrames);
      const plane = new Float32Array(data.numberOfFrames);
      for (let planeIndex = 0; planeIndex < data.numberOfChannels; planeIndex++) {
        data.copyTo(plane, { planeIndex, format: "f32-planar" });
        plane.forEach((sample, at) => (samples[at] += sample / data.numberOfChannels));
      }
      this.rate = data.sampleRate;
      this.chunks.push(samples);
      this.times.push(time);
    });
  }

  report() {
    const lengths = this.chunks.map((chunk) => chunk.length);
    const samples = toBase64(this.chunks.map((chunk) => chunk.buffer));
    return { rate: this.rate, times: [...this.times], lengths, samples };
  }
}

/** A digest of each picture's brightness tells which of the file's it is. */
export class Camera {
  /** @type {{captured_us: number, digest: Promise<ArrayBuffer>}[]} */
  captured = [];
  planes = new Uint8Array(0);

  /** @param {MediaStreamTrack} track */
  constructor(track) {
    void follow(track, async (/** @type {VideoFrame} */ frame) => {
      if (this.planes.length < frame.allocationSize()) {
        this.planes = new Uint8Array(frame.allocationSize());
      }
      await frame.copyTo(this.planes);
      const brightness = this.planes.subarray(0, frame.displayWidth * frame.displayHeight);
      const digest = crypto.subtle.digest("SHA-256", brightness);
      this.captured.push({ captured_us: frame.timestamp, digest });
    });
  }

  report() {
    return Promise.all(
      this.captured.map(async (each) => ({ ...each, digest: toBase64([await each.digest]) })),
    );
  }
}

export class Screen {
  /** @type {{timestamp: number, height: number, time: number}[]} */
  decoded = [];
  /** @type {{timestamp: number | undefined, time: number}[]} */
  onScreen = []; // a busy host leaves some out

  /**
   * @param {MediaStreamTrack} track
   * @param {HTMLVideoElement} screen
   */
  constructor(track, screen) {
    void follow(track, (frame, time) => {
      const timestamp = frame.metadata().rtpTimestamp;
      this.decoded.push({ timestamp, height: frame.displayHeight, time });
    });
    /** @type {VideoFrameRequestCallback} */
    const shown = (_, frame) => {
      this.onScreen.push({ timestamp: frame.rtpTimestamp, time: frame.expectedDisplayTime });
      screen.requestVideoFrameCallback(shown);
    };
    screen.requestVideoFrameCallback(shown);
  }

  async report() {
    return { decoded: this.decoded, on_screen: this.onScreen };
  }
}
