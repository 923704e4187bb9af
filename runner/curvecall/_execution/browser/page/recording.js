// What a peer captured and played, and when.

/**
 * @param {MediaStreamTrack} track
 * @param {(chunk: any, time: number) => void} take
 */
async function follow(track, take) {
  // TypeScript does not know this class on a page, where only Chromium has it.
  const Processor = /** @type {any} */ (globalThis).MediaStreamTrackProcessor;
  const reader = new Processor({ track, maxBufferSize: 100 }).readable.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    take(next.value, performance.now());
    next.value.close();
  }
}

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
      data.copyTo(samples, { planeIndex: 0, format: "f32-planar" });
      this.rate = data.sampleRate;
      this.chunks.push(samples);
      this.times.push(time);
    });
  }

  /** The samples are 32-bit floats, in a data URL. */
  async report() {
    const times = [...this.times];
    const chunks = [...this.chunks];
    const reader = new FileReader();
    reader.readAsDataURL(new Blob(chunks));
    await new Promise((resolve) => (reader.onloadend = resolve));
    const lengths = chunks.map((chunk) => chunk.length);
    return { rate: this.rate, times, lengths, samples: reader.result };
  }
}

export class Pictures {
  /** @type {{timestamp: number, width: number, height: number}[]} */
  decoded = [];
  /** @type {{timestamp: number | undefined, time: number}[]} */
  onScreen = []; // a busy host leaves some out

  /**
   * @param {MediaStreamTrack} track
   * @param {HTMLVideoElement} screen
   */
  constructor(track, screen) {
    void follow(track, (frame) => {
      const timestamp = frame.metadata().rtpTimestamp;
      this.decoded.push({ timestamp, width: frame.displayWidth, height: frame.displayHeight });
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
