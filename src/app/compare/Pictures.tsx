import { type ReactNode, useEffect, useRef } from 'react';
import type { ColorFrame } from '../../data/frame';
import { createImageData } from '../shell/images';
import { type Size, useSize } from '../shell/use-size';
import type { Pixel } from '../viewer/layers';
import { Keypoints, type KeypointsProps } from './Keypoints';
import { getLayout } from './sides';

const GAP = 8;
/** Keeps a picture clear of the caption above it. */
const RESERVED = { top: 88, bottom: 16 };

export interface KeypointImage {
  image: Pick<ColorFrame, 'width' | 'height' | 'colors'>;
  /** Of each keypoint. */
  pixels: ArrayLike<number>;
}

interface Placement extends Size {
  left: number;
  top: number;
}

/** The sides of a comparison as their frames' colour images. */
export function Pictures({
  sides,
  children,
  ...props
}: KeypointsProps & { sides: KeypointImage[]; children: ReactNode }): ReactNode {
  const [box, size] = useSize();
  const layout = getLayout(sides.length);
  const placements = sides.map((sideImage, side) =>
    computePlacement(sideImage, layout.indexOf(side), layout.length, size),
  );
  return (
    <div ref={box} className="viewer">
      <div>
        {layout.map((side) => (
          <Picture key={side} image={sides[side].image} placement={placements[side]} />
        ))}
      </div>
      <svg className="overlay" aria-label="Annotations">
        <Keypoints
          {...props}
          locate={({ side, keypoint }) => locateInPicture(sides[side], keypoint, placements[side])}
        />
      </svg>
      {children}
    </div>
  );
}

/** Where a frame's image lies in its pane. */
function computePlacement({ image }: KeypointImage, pane: number, panes: number, viewer: Size): Placement {
  const available = {
    width: viewer.width / panes,
    height: Math.max(1, viewer.height - RESERVED.top - RESERVED.bottom),
  };
  const scale = Math.max(0, Math.min((available.width - 2 * GAP) / image.width, available.height / image.height));
  const [width, height] = [scale * image.width, scale * image.height];
  return {
    width,
    height,
    left: pane * available.width + (available.width - width) / 2,
    top: RESERVED.top + (available.height - height) / 2,
  };
}

function locateInPicture({ image, pixels }: KeypointImage, keypoint: number, { left, top, width }: Placement): Pixel {
  const scale = width / image.width;
  return [
    left + scale * ((pixels[keypoint] % image.width) + 0.5),
    top + scale * (Math.floor(pixels[keypoint] / image.width) + 0.5),
  ];
}

function Picture({ image, placement }: { image: KeypointImage['image']; placement: Placement }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    canvas.current?.getContext('2d')?.putImageData(createImageData(image), 0, 0);
  }, [image]);
  return <canvas ref={canvas} className="picture" width={image.width} height={image.height} style={placement} />;
}
