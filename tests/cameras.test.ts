import { describe, expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { parseCamera } from '../src/formats/cameras/parse';
import { readFrame } from '../src/formats/datasets/frame-files';
import { convertToClouds } from '../src/geometry/batch';
import { encodeColorPng, encodeDepthPng, joinBytes } from './support/files';
import { gpu } from './support/gpu';

it.each([
  '\ufeff{"fx": 500, "fy": 510, "cx": 320, "cy": 240}',
  '{"fx": 500, "fy": 510, "ppx": 320, "ppy": 240, "depth_scale": 0.001}',
  '{"intrinsic_matrix": [500, 0, 0, 0, 510, 0, 320, 240, 1]}',
  'image_width: 640\nimage_height: 480\ncamera_matrix:\n  data: [500, 0, 320, 0, 510, 240, 0, 0, 1]',
  'height: 480\nwidth: 640\nK: [500.0, 0.0, 320.0, 0.0, 510.0, 240.0, 0.0, 0.0, 1.0]\n---\nheight: 480\n---',
  '%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n  rows: 3\n  data: [500., 0., 320., 0., 510., 240., 0., 0., 1.]',
  '{"extrinsic": [], "intrinsic": {"intrinsic_matrix": [500, 0, 0, 0, 510, 0, 320, 240, 1]}}',
  '# K\n[[500, 0, 320], [0, 510, 240], [0, 0, 1]]',
  '500 0 320 0\n0 510 240 0\n0 0 1 0\n0 0 0 1',
  '500,0;0;320,0\n0;510,0;240\n0;0;1',
  '%YAML:1.0\nCamera.fx: 500.0\nCamera.fy: 510\nCamera.cx:320\nCamera.cy: 240\nCamera.k1: 0.2',
  '[ 640x480  p[320 240]  f[500 510]  Inverse Brown Conrady [0 0 0 0 0] ]',
  '{"depth": {"fx": 1, "fy": 1, "ppx": 0, "ppy": 0}, "color": {"fx": 500, "fy": 510, "ppx": 320, "ppy": 240}}',
  '{"0": {"cam_K": [500, 0, 320, 0, 510, 240, 0, 0, 1]}, "1": {"cam_K": [500, 0, 320, 0, 510, 240, 0, 0, 1]}}',
  '{"cameraMatrix": [[500, 0, 320], [0, 510, 240], [0, 0, 1]]}',
  'cam0:\n  intrinsics: [500, 510, 320, 240]',
  'fx = 500\nfy = 510\ncx=320\ncy=240',
  'K = [500 0 320; 0 510 240; 0 0 1]',
  '500 510 320 240',
  '5e2 0 320\r\n0 510 240\r\n0 0 1\r\n',
])('reads the camera %j', async (text) => {
  expect(await parseCamera(joinBytes(text))).toMatchObject({ fx: 500, fy: 510, cx: 320, cy: 240 });
});

it.each([
  ['{"left": {"k": [5, 5, 3, 2]}, "right": {"k": [6, 6, 3, 2]}}', 'several cameras'],
  ['500 320 510 240', 'is not a camera file'],
  ['0 -1 0 1\n0 0 -1 2\n1 0 0 3\n0 0 0 1', 'is not a camera file'],
])('refuses the camera %j', async (text, cause) => {
  await expect(parseCamera(joinBytes(text))).rejects.toThrow(cause);
});

it.each(['"depthScale": 5000', '"RGBD.DepthMapFactor": 5000', '"depth_scale": 0.0002', '"depth_scale": 0.2'])(
  'takes %s for 5000 units a metre',
  async (scale) => {
    expect((await parseCamera(joinBytes(`{"fx": 1, "fy": 1, "cx": 0, "cy": 0, ${scale}}`))).depthScale).toBe(5000);
  },
);

/** A frame of 160 × 120 pixels at 1 m, whose camera file holds `contents`. */
async function readWithCamera(contents, paths = {}) {
  const files = { color: 'c.png', depth: 'd.png', camera: 'k.yaml', depthScale: 1000, ...paths };
  const data = {
    [files.color]: encodeColorPng(160, 120),
    [files.depth]: encodeDepthPng(160, 120, () => 1000),
    'k.yaml': joinBytes(typeof contents === 'string' ? contents : JSON.stringify(contents)),
  };
  return (await readFrame(files, async (path) => data[path])).frame;
}
const readLens = async (...args) => (await readWithCamera(...args)).camera;
const createMatrix = (fx, fy, cx, cy) => [fx, 0, cx, 0, fy, cy, 0, 0, 1];

it.each([
  'Camera1.fx: 500\nCamera1.fy: 500\nCamera1.cx: 321.5\nCamera1.cy: 241.5\nCamera.width: 640\nCamera.height: 480',
  'cam0:\n  intrinsics: [500, 500, 321.5, 241.5]\n  resolution: [640, 480]',
  'Camera: {fx: 500, fy: 500, cx: 321.5, cy: 241.5, cols: 640, rows: 480}',
  { width: 640, height: 480, intrinsics: { fx: 500, fy: 500, cx: 321.5, cy: 241.5 } },
  { imageSize: [480, 640], K: createMatrix(500, 500, 321.5, 241.5) },
])('scales the camera %j by its stated size', async (contents) => {
  expect(await readLens(contents)).toMatchObject({ fx: 125, fy: 125, cx: 80, cy: 60 });
});

it.each([
  [{ roi: { x_offset: 200, y_offset: 180, width: 160, height: 120 } }, [500, 500, 120, 60]],
  [
    { roi: { x_offset: 200, y_offset: 180, width: 320, height: 240 }, binning_x: 2, binning_y: 2 },
    [250, 250, 59.75, 29.75],
  ],
  [
    { roi: { x_offset: 0, y_offset: 0, width: 320, height: 480 }, binning_x: 2, binning_y: 4 },
    [250, 125, 159.75, 59.625],
  ],
  [{ roi: { x_offset: 0, y_offset: 0, width: 0, height: 0 }, binning_x: 0, binning_y: 0 }, [125, 125, 79.625, 59.625]],
])('applies the region %j of a CameraInfo', async (region, [fx, fy, cx, cy]) => {
  const info = { width: 640, height: 480, K: createMatrix(500, 500, 320, 240), ...region };
  expect(await readLens(info)).toMatchObject({ fx, fy, cx, cy });
});

it('takes the entry of the image’s id from a BOP file', async () => {
  const entries = {
    0: { cam_K: createMatrix(268, 268, 80, 60), depth_scale: 1 },
    12: { cam_K: createMatrix(268, 268, 71, 66), depth_scale: 0.1 },
  };
  const readEntry = (depth) => readLens(entries, { depth, depthScale: undefined });
  expect(await readEntry('depth/000000.png')).toMatchObject({ cx: 80, depthScale: 1000 });
  expect(await readEntry('depth/000012.png')).toMatchObject({ cx: 71, depthScale: 10_000 });
  await expect(readEntry('depth/000002.png')).rejects.toThrow('none for 2');
});

describe('distortion', () => {
  const raw = { fx: 130, fy: 130, cx: 80, cy: 60, distortion: [-0.3, 0.1], depthScale: 1000 };
  const rectified = { fx: 112, fy: 120, cx: 79, cy: 60, depthScale: 1000 };
  const info = {
    K: createMatrix(130, 130, 80, 60),
    D: [-0.3, 0.1, 0, 0, 0],
    P: [112, 0, 79, 0, 0, 120, 60, 0, 0, 0, 1, 0],
  };

  it.each([
    [{ rectified: true }, rectified],
    [{ rectified: false, color: 'image_rect_color.png' }, raw],
    [{ color: 'image_rect_color/1.png' }, rectified],
    [{ depth: 'image_rect_raw.png' }, rectified],
    [{ color: 'image_raw/1.png' }, raw],
  ])('of a ROS calibration follows %j', async (paths, expected) => {
    expect(await readLens(info, paths)).toEqual(expected);
  });

  it.each([{}, { color: 'correct.png', depth: 'drawer.png' }, { color: 'c_rect.png', depth: 'd_raw.png' }])(
    'is asked about for the names %j',
    async (paths) => {
      await expect(readLens(info, paths)).rejects.toMatchObject({ diagnostic: { option: 'rectified' } });
    },
  );

  it('is not asked about if it moves no pixel by more than one', async () => {
    const similar = { ...info, D: [0.002, 0, 0, 0, 0], P: [130.2, 0, 80, 0, 0, 130, 60, 0, 0, 0, 1, 0] };
    expect(await readLens(similar)).toMatchObject({ fx: 130 });
  });

  it('applies to a file without a projection matrix, unless the images are rectified', async () => {
    const orbSlam = 'Camera.fx: 130\nCamera.fy: 130\nCamera.cx: 80\nCamera.cy: 60\nCamera.k1: -0.3\nCamera.k2: 0.1';
    expect(await readLens(orbSlam)).toEqual(raw);
    expect(await readLens(orbSlam, { rectified: true })).toEqual({ ...raw, distortion: undefined });
  });

  it('of a fisheye model is refused, unless the images are rectified', async () => {
    const fisheye = { ...info, distortion_model: 'equidistant' };
    await expect(readLens(fisheye, { rectified: false })).rejects.toThrow('equidistant');
    expect(await readLens(fisheye, { rectified: true })).toEqual(rectified);
  });

  it.each([[[-0.3, 0.1, 0.01, -0.02, 0.01, 0, 0, 0]], [[0.55, -0.02, 0, 0, -0.003, 0.89, 0.09, -0.014]]])(
    'with the coefficients %j is removed from the points',
    async (D) => {
      const frame = await readWithCamera({ K: info.K, D });
      const [{ positions }] = await gpu.run((scope) => convertToClouds(scope, [frame]));
      const [k1, k2, p1, p2, k3, k4, k5, k6] = D;
      const errors = range(160 * 120).map((pixel) => {
        const [x, y] = positions.subarray(3 * pixel, 3 * pixel + 2);
        const r2 = x * x + y * y;
        const radial = (1 + k1 * r2 + k2 * r2 ** 2 + k3 * r2 ** 3) / (1 + k4 * r2 + k5 * r2 ** 2 + k6 * r2 ** 3);
        const column = 80 + 130 * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x));
        const row = 60 + 130 * (y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y);
        return Math.hypot(column - (pixel % 160), row - Math.floor(pixel / 160));
      });
      expect(Math.max(...errors)).toBeLessThan(0.01);
    },
  );
});
