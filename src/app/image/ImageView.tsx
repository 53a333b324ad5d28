import './image.css';
import { type MouseEvent, type ReactNode, useCallback } from 'react';
import type { Lens } from '../../data/frame';
import type { Box, PixelRectangle } from '../../data/regions';
import { useSize } from '../shell/use-size';
import { createBoxPath } from './paths';

/** An object on an image. */
export interface Mark {
  key: number | string;
  label?: string;
  /** A CSS colour on which black text is legible. */
  color: string;
  pixels: PixelRectangle;
  /** In the camera's frame. Drawn instead of the rectangle. */
  box?: Box;
  /** An SVG path, in pixels. */
  outline?: string;
  /** An SVG path through its earlier positions. */
  trail?: string;
  isUnknown?: boolean;
  isSelected?: boolean;
  /** Makes the label a button. */
  onSelect?: (modifiers: { shiftKey: boolean }) => void;
}

interface ImageViewProps {
  name: string;
  image: ImageData;
  camera: Lens;
  marks: Mark[];
  onPick?: (pixel: [x: number, y: number], modifiers: { shiftKey: boolean }) => void;
}

const LABEL_HEIGHT = 21;
/** Of the image's width. */
const EDGE_FRACTION = 0.2;

/** A colour image, as large as fits, with boxes, outlines and labels. */
export function ImageView({ name, image, camera, marks, onPick }: ImageViewProps): ReactNode {
  const { width, height } = image;
  const [container, available] = useSize();
  const scale = Math.min(available.width / width, available.height / height);
  const paint = useCallback(
    (canvas: HTMLCanvasElement | null) =>
      canvas?.getContext('2d', { willReadFrequently: true })?.putImageData(image, 0, 0),
    [image],
  );
  const onClick = (event: MouseEvent): void =>
    onPick?.([Math.floor(event.nativeEvent.offsetX / scale), Math.floor(event.nativeEvent.offsetY / scale)], event);
  return (
    <div ref={container} className="image-view">
      <div style={{ width: scale * width, height: scale * height }}>
        <canvas ref={paint} width={width} height={height} role="img" aria-label={name} onClick={onClick} />
        <svg viewBox={`-0.5 -0.5 ${width} ${height}`} aria-hidden="true">
          {marks.map(({ key, color, pixels: [x, y, w, h], box, outline, trail, isUnknown, isSelected }) => (
            <g key={key} color={color} className={isSelected ? 'selected' : isUnknown ? 'unknown' : undefined}>
              <path className="box" d={(box && createBoxPath(box, camera)) ?? `M${x},${y}h${w}v${h}h${-w}z`} />
              {outline && <path className="outline" d={outline} />}
              {trail && <path className="trail" d={trail} />}
            </g>
          ))}
        </svg>
        {marks.map(({ key, label, color, pixels: [x, y, w], isUnknown, isSelected, onSelect }) => {
          const Label = onSelect ? 'button' : 'span';
          const centre = (x + w / 2) / width;
          // Near an edge, a label shifts inwards.
          const shift =
            0.5 + Math.min(0, centre / EDGE_FRACTION - 1) / 2 + Math.max(0, 1 - (1 - centre) / EDGE_FRACTION) / 2;
          const position = { left: `${100 * centre}%`, translate: `${-100 * shift}%` };
          return (
            label && (
              <Label
                key={key}
                className={isUnknown ? 'mark-label unknown' : 'mark-label'}
                style={{ ...position, top: Math.max(0, scale * y - LABEL_HEIGHT - 4), '--mark': color } as object}
                title={label}
                {...(onSelect && { type: 'button', 'aria-pressed': isSelected ?? false, onClick: onSelect })}
              >
                {label}
              </Label>
            )
          );
        })}
      </div>
    </div>
  );
}
