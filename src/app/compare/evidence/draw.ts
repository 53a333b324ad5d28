import type { PointState, ProjectedView, Projection } from '../../../client';

/** `states` colours a view by the state of each point, `view` by its own colours, and `scan` leaves it out. */
export type Colouring = 'states' | 'view' | 'scan';

export const PICTURE_SIDE = 480;

/** After Okabe and Ito. They lie over a photograph, so both themes have the same. */
export const STATE_COLORS: Record<PointState, string> = {
  confirmed: '#00c48f',
  discolored: '#ffd83d',
  hidden: '#3f7bff',
  contradicted: '#ff5a1f',
  undecided: '#b9bec7',
};

const STATE_OPACITY = 0.72;

/** Keeps the pixels off the GPU, where they would queue behind the engine's work. */
const CONTEXT_OPTIONS = { willReadFrequently: true };

type Canvas = HTMLCanvasElement | OffscreenCanvas;

export function drawProjection(
  canvas: Canvas,
  image: Projection['image'],
  view: ProjectedView | null,
  colouring: Colouring,
): void {
  const scale = PICTURE_SIDE / Math.max(image.width, image.height);
  const background = new OffscreenCanvas(image.width, image.height);
  getContext(background).putImageData(new ImageData(image.rgba, image.width), 0, 0);
  const context = getContext(canvas);
  context.reset();
  context.drawImage(background, 0, 0, scale * image.width, scale * image.height);
  if (!view || colouring === 'scan') return;

  // The squares overlap, so they are drawn opaque and blended once.
  const layer = new OffscreenCanvas(PICTURE_SIDE, PICTURE_SIDE);
  const layerContext = getContext(layer);
  const side = 1.4 * scale * view.spacing;
  for (const { x, y, state, color } of view.points) {
    layerContext.fillStyle = colouring === 'states' ? STATE_COLORS[state] : `#${color.toString(16).padStart(6, '0')}`;
    layerContext.fillRect(scale * (x + 0.5) - side / 2, scale * (y + 0.5) - side / 2, side, side);
  }
  context.globalAlpha = colouring === 'states' ? STATE_OPACITY : 1;
  context.drawImage(layer, 0, 0);
}

/** A PNG of the views side by side. */
export function encodeProjections({ image, views }: Projection, colouring: Colouring): Promise<Blob> {
  const sheet = new OffscreenCanvas(PICTURE_SIDE * views.length, PICTURE_SIDE);
  const picture = new OffscreenCanvas(PICTURE_SIDE, PICTURE_SIDE);
  for (const [index, view] of views.entries()) {
    drawProjection(picture, image, view, colouring);
    getContext(sheet).drawImage(picture, PICTURE_SIDE * index, 0);
  }
  return sheet.convertToBlob();
}

function getContext(canvas: Canvas): CanvasRenderingContext2D {
  return (canvas as HTMLCanvasElement).getContext('2d', CONTEXT_OPTIONS) as CanvasRenderingContext2D;
}
