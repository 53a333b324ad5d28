import drawDepthKernel, { KEY_OFFSET } from '#shaders/geometry/depth_alignment/draw.wgsl';
import projectDepthKernel from '#shaders/geometry/depth_alignment/project.wgsl';
import { type ColorView, type Frame, projectRay } from '../data/frame';
import type { Scope } from '../gpu/scope';
import { packCamera } from './pixel-runs';

/** No sensor measures a surface that is inclined more than 85° from facing it, so a larger step in depth is an edge. */
const MAX_SLOPE = Math.tan((85 * Math.PI) / 180);
const [RAY_STEP, MAX_RAY_LENGTH] = [0.01, 4];

/**
 * The frame that the colour camera would have measured. The depth image is drawn as a mesh with a depth buffer, so a
 * surface that is hidden from the colour camera is left out, and nothing is interpolated across an edge.
 */
export async function alignDepth(scope: Scope, frame: Frame, view: ColorView): Promise<Frame> {
  const { width, height, colors, mask = null } = view;
  const camera = { ...view.lens, depthScale: frame.camera.depthScale };
  const readings = frame.mask ? frame.depth.map((value, pixel) => (frame.mask?.[pixel] ? value : 0)) : frame.depth;
  const args = {
    depthWidth: frame.width,
    depthHeight: frame.height,
    colorWidth: width,
    colorHeight: height,
    depthCamera: scope.upload(Float32Array.from(packCamera(frame))),
    colorCamera: scope.upload(Float32Array.from(packCamera({ camera }))),
    depthToColor: scope.upload(Float32Array.from(view.depthToColor)),
    maxRayLength: findMaxRayLength(view),
    maxDepthRatio: 1 + (Math.SQRT2 * MAX_SLOPE) / Math.abs(frame.camera.fx),
    depths: scope.uploadBytes(readings),
    vertices: scope.createBuffer(4 * readings.length),
    keys: scope.createBuffer(width * height),
  };
  scope.dispatch(projectDepthKernel, args, { threads: readings.length });
  scope.dispatch(drawDepthKernel, args, { threads: readings.length });
  const keys = await scope.readWords(args.keys, width * height);
  const depth = new Uint16Array(keys.length);
  for (let pixel = 0; pixel < keys.length; pixel++) depth[pixel] = KEY_OFFSET - keys[pixel];
  const { colorView: _, ...unchanged } = frame;
  return { ...unchanged, width, height, colors, depth, mask, camera };
}

/** Beyond its calibrated field, a distortion polynomial turns back into the image. This finds where the field ends. */
function findMaxRayLength({ width, height, lens }: ColorView): number {
  const cornerRadius = Math.hypot(
    Math.max(lens.cx, width - lens.cx) / lens.fx,
    Math.max(lens.cy, height - lens.cy) / lens.fy,
  );
  const getRadius = (length: number): number => (projectRay(lens, length, 0)[0] - lens.cx) / lens.fx;
  let length = RAY_STEP;
  while (
    length < MAX_RAY_LENGTH &&
    getRadius(length) < 1.1 * cornerRadius &&
    getRadius(length + RAY_STEP) > getRadius(length)
  )
    length += RAY_STEP;
  return length;
}
