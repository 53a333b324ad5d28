import { InputError } from '../../data/errors';
import type { Image, Size } from './image';

/** Resamples an image that shows the same view as the depth image, by the nearest pixel or, with `average`, the mean. */
export function resampleImage(image: Image<Uint8Array>, depth: Size, average: boolean): Uint8Array {
  const { width, height } = depth;
  if (image.width === width && image.height === height) return image.data;
  assertSameShape(image, depth);
  const channels = image.data.length / (image.width * image.height);
  const listSpans = (count: number, sourceCount: number): number[][] =>
    Array.from({ length: count }, (_, i) => {
      const first = Math.floor(((i + (average && sourceCount > count ? 0 : 0.5)) * sourceCount) / count);
      return [first, Math.max(first + 1, average ? Math.floor(((i + 1) * sourceCount) / count) : 0)];
    });
  const resampled = new Uint8Array(channels * width * height);
  const columns = listSpans(width, image.width);
  let next = 0;
  for (const [top, bottom] of listSpans(height, image.height)) {
    for (const [left, right] of columns) {
      for (let channel = 0; channel < channels; channel++) {
        let total = 0;
        for (let y = top; y < bottom; y++) {
          for (let x = left; x < right; x++) total += image.data[channels * (y * image.width + x) + channel];
        }
        resampled[next++] = total / ((bottom - top) * (right - left)) + 0.5;
      }
    }
  }
  return resampled;
}

export function assertSameShape(image: Size, depth: Size): void {
  if (!hasSameAspectRatio(image, depth))
    throw new InputError(
      `is ${formatSize(image)}, but its depth image is ${formatSize(depth)}: align one to the other first, or give a camera file with colorCamera and depthToColor`,
    );
}

export function hasSameAspectRatio(a: Size, b: Size): boolean {
  return Math.abs((a.width * b.height) / (a.height * b.width) - 1) < 0.01;
}

export function formatSize({ width, height }: Size): string {
  return `${width} × ${height}`;
}
