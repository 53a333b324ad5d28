import { downloadFile } from '../shell/files';

/** An SVG that stands alone has no style sheet, so it needs these as attributes. */
const STYLES = [
  ...['fill', 'fill-opacity', 'stroke', 'stroke-width', 'stroke-dasharray', 'stroke-linejoin', 'opacity'],
  ...['paint-order', 'font-family', 'font-size', 'font-weight', 'text-anchor', 'dominant-baseline'],
];

/** Saves the canvas, with what is drawn over it, on the view's background. */
export async function saveScreenshot(name: string, canvas: HTMLCanvasElement, overlay: SVGSVGElement): Promise<void> {
  const { width, height } = canvas;
  const output = new OffscreenCanvas(width, height);
  const context = output.getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.fillStyle = getComputedStyle(canvas.parentElement as Element).backgroundColor;
  context.fillRect(0, 0, width, height);
  context.drawImage(canvas, 0, 0);
  context.drawImage(await rasterizeSvg(overlay), 0, 0, width, height);
  downloadFile(`${name}.png`, await (await output.convertToBlob()).bytes());
}

async function rasterizeSvg(svg: SVGSVGElement): Promise<HTMLImageElement> {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copiedElements = copy.querySelectorAll('*');
  for (const [i, element] of svg.querySelectorAll('*').entries()) {
    const style = getComputedStyle(element);
    for (const name of STYLES) copiedElements[i].setAttribute(name, style.getPropertyValue(name));
  }
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: 'image/svg+xml' }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}
