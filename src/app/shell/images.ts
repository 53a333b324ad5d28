import type { ColorFrame } from '../../data/frame';

export function createImageData({ width, height, colors }: Pick<ColorFrame, 'width' | 'height' | 'colors'>): ImageData {
  const rgba = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let channel = 0; channel < 3; channel++) rgba[4 * pixel + channel] = colors[3 * pixel + channel];
  }
  return new ImageData(rgba, width);
}
