import type { Domain } from '../../data/view';

/** What the page says differently of objects and of places. */
export const DOMAIN_TEXTS: Record<
  Domain,
  Record<'noun' | 'prompt' | 'query' | 'gallery' | 'layout' | 'simulated', string>
> = {
  objects: {
    noun: 'object',
    prompt: 'Drop an object or a whole scene to see what it is',
    query: 'A PCD, PLY or XYZ file, or colour and 16-bit depth images with their camera file',
    gallery: 'Views of your objects in a folder for each, their meshes (STL, OBJ, PLY, GLB), or a gallery file',
    layout: 'category/object/file',
    simulated: 'Mugs, cans, boxes, fruit and bottles, with look-alikes, seen by a simulated Kinect.',
  },
  places: {
    noun: 'place',
    prompt: 'Drop a frame to see where it was taken',
    query: 'A colour image and a 16-bit depth image, with their camera file',
    gallery: 'Frames of your places, in a folder for each, or a gallery file',
    layout: 'place/frame',
    simulated: 'Furnished rooms seen by a simulated Kinect, half of the queries with the lamp dimmed.',
  },
};

/** To three figures, in seconds from one upwards. */
export function formatMilliseconds(milliseconds: number): string {
  if (milliseconds >= 999.5) return `${(milliseconds / 1000).toFixed(milliseconds < 10_000 ? 2 : 1)} s`;
  return `${milliseconds < 1 ? milliseconds.toFixed(2) : milliseconds.toPrecision(3)} ms`;
}

const MAX_LABEL_LENGTH = 24;

/** For a label that is drawn over a view. The end is kept too, since long names often differ only there. */
export function shortenName(name: string): string {
  // A name has no more characters than code units, so a short one needs no segmenter.
  if (name.length <= MAX_LABEL_LENGTH) return name;
  const characters = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
  if (characters.length <= MAX_LABEL_LENGTH) return name;
  return [...characters.slice(0, MAX_LABEL_LENGTH - 8), '…', ...characters.slice(-7)].join('');
}
