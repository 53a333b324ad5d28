export interface Size {
  width: number;
  height: number;
}

export interface Image<Data> extends Size {
  data: Data;
}

/** Floats may be negative or not finite where there is no reading. Integers are 0 there. */
export type DepthImage = Image<Uint16Array | Float32Array>;

/** A decoded file, with `channelCount` interleaved samples per pixel: grey, RGB or RGBA. */
export interface SampleImage extends Image<ArrayLike<number>> {
  channelCount: 1 | 3 | 4;
  /** The sample value of white. */
  maxValue: number;
  /** The file stores one grey level per pixel, whatever `channelCount` is. */
  isGrey: boolean;
}
