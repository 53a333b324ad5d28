import { encode as encodePng } from 'fast-png';
import { describe, expect, test } from 'vitest';
import { concatBytes, range } from '../src/data/lists';
import { applyPose } from '../src/data/pose';
import { FrameAssembler } from '../src/formats/ros/assembler';
import { decodeColorMessage, decodeDepthMessage } from '../src/formats/ros/images';
import { decodePointCloud } from '../src/formats/ros/point-cloud';
import { listSelectedTopics, selectTopics } from '../src/formats/ros/topics';
import { TransformBuffer } from '../src/formats/ros/transforms';
import {
  createColor,
  createDepth,
  createHeader,
  createImage,
  createInfo,
  createPointCloud,
  createTransforms,
  encodeRvl,
  SIZE,
} from './support/ros-messages';

const HEADER = createHeader(1);
const SQUARE = { width: 2, height: 2 };
const repeat = (values, count) => range(count).flatMap(() => values);

describe('images', () => {
  test.each([
    ['rgb8', repeat([200, 100, 50], 4)],
    ['bgr8', repeat([50, 100, 200], 4)],
    ['8UC3', repeat([50, 100, 200], 4)],
    ['rgba8', repeat([200, 100, 50, 255], 4)],
    ['bgra8', repeat([50, 100, 200, 0], 4)],
    ['rgb16', repeat([9, 200, 9, 100, 9, 50], 4)],
    ['bayer_rggb8', [200, 100, 100, 50]],
    ['bayer_bggr8', [50, 100, 100, 200]],
    ['bayer_gbrg8', [100, 50, 200, 100]],
    ['bayer_grbg16', [0, 100, 0, 200, 0, 50, 0, 100]],
    // BT.601 gives Y 123, U 91 and V 175.
    ['yuv422', repeat([91, 123, 175, 123], 2)],
    ['yuv422_yuy2', repeat([123, 91, 123, 175], 2)],
    ['YUYV', repeat([123, 91, 123, 175], 2)],
  ])('%s is decoded, with and without row padding', async (encoding, bytes) => {
    const padded = [...bytes.slice(0, bytes.length / 2), 7, 7, 7, ...bytes.slice(bytes.length / 2), 7, 7, 7];
    for (const samples of [bytes, padded]) {
      const { data } = await decodeColorMessage(createImage(HEADER, encoding, Uint8Array.from(samples), SQUARE));
      expect([...data]).toEqual(repeat([200, 100, 50], 4).map((value) => expect.closeTo(value, -0.5)));
    }
  });

  test('mono8 is grey, and data may be base64', async () => {
    const message = { ...createImage(HEADER, 'mono8', new Uint8Array(4), SQUARE), data: 'AQIDBA==' };
    expect([...(await decodeColorMessage(message)).data]).toEqual([1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]);
  });

  test.each([
    ['16UC1', Uint16Array.of(258, 0, 1000, 65_535), [258, 0, 1000, 0]],
    ['mono16', Uint16Array.of(258, 0, 1000, 2), [258, 0, 1000, 2]],
    ['32FC1', Float32Array.of(0.5, Number.NaN, 2, 0), [0.5, Number.NaN, 2, 0]],
  ])('%s depth is read in both byte orders, at an odd offset', async (encoding, samples, expected) => {
    const message = createImage(HEADER, encoding, samples, SQUARE);
    const swapped = Buffer.from(message.data)[samples.BYTES_PER_ELEMENT === 2 ? 'swap16' : 'swap32']();
    const bigEndian = { ...message, is_bigendian: 1, data: Uint8Array.of(0, ...swapped).subarray(1) };
    for (const variant of [message, bigEndian]) expect([...(await decodeDepthMessage(variant)).data]).toEqual(expected);
  });

  test('compressed depth is PNG or RVL, in millimetres or as inverse depth', async () => {
    const depth = Uint16Array.of(0, 5000, 300, 0);
    const png = encodePng({ ...SQUARE, data: depth, depth: 16, channels: 1 });
    const header = new Uint8Array(Float32Array.of(0, 1000, 100).buffer);
    const decode = async (format, ...parts) => [
      ...(await decodeDepthMessage({ header: HEADER, format, data: concatBytes(parts) })).data,
    ];
    expect(await decode('16UC1; png compressed ', png)).toEqual([...depth]);
    expect(await decode('16UC1; compressedDepth', header, png)).toEqual([...depth]);
    expect(await decode('16UC1; compressedDepth rvl', header, encodeRvl(depth, SQUARE))).toEqual([...depth]);
    expect(await decode('32FC1; compressedDepth png', header, png)).toEqual([0, Math.fround(1000 / 4900), 5, 0]);
  });

  test.each([
    [{ encoding: 'h264' }, 'colour encoding h264'],
    [{ height: 25 }, 'do not fit 32 × 25 pixels of rgb8'],
    [{ width: 0 }, '0 × 24 pixels'],
  ])('%o is refused', (change, message) =>
    expect(decodeColorMessage({ ...createColor(1), ...change })).rejects.toThrow(message),
  );
});

describe('point clouds', () => {
  const points = range(12).map((i) => {
    const z = i === 5 ? Number.NaN : 1 + i / 10;
    return [(((i % 4) - 1.5) / 50) * z, ((Math.floor(i / 4) - 1) / 60) * z, z, 0x102030];
  });

  test.each([{}, { isBigEndian: true, rowPadding: 6 }])('an organised one becomes its camera’s frame: %o', (layout) => {
    const { camera, depth, colors } = decodePointCloud(createPointCloud(points, 4, layout));
    expect([camera.fx, camera.fy, camera.cx, camera.cy]).toEqual(
      [50, 60, 1.5, 1].map((value) => expect.closeTo(value, 3)),
    );
    expect([depth[5], depth[11] / camera.depthScale, ...colors.subarray(0, 3)]).toEqual([0, 2.1, 16, 32, 48]);
  });

  test('one that is unorganised, or not in an optical frame, stays a cloud', () => {
    const forward = points.map(([x, y, z, color]) => [z, -x, -y, color]);
    for (const message of [createPointCloud(points, 12), createPointCloud(forward, 4)])
      expect(decodePointCloud(message)).toMatchObject({
        kind: 'cloud',
        positions: { length: 33 },
        colors: { length: 33 },
      });
  });
});

describe('transforms', () => {
  const buffer = new TransformBuffer();
  buffer.add(createTransforms(0, 'wrist', '/camera', [0.1, 0, 0]), true);
  buffer.add(createTransforms(0, 'base', 'table', [0, 0, 1]), true);
  buffer.add(createTransforms(12, '/base', 'wrist', [2, 0, 0], Math.PI), false);
  buffer.add(createTransforms(10, 'base', 'wrist', [1, 0, 0], 0), false);

  test('are composed through their common ancestor, and interpolated', () => {
    const origin = applyPose(buffer.lookup('table', 'camera', { sec: 11, nanosec: 0 }), [0, 0, 0]);
    expect(origin).toEqual([1.5, 0.1, -1].map((value) => expect.closeTo(value, 9)));
  });

  test('are not extrapolated, and an error says what is missing', () => {
    expect(() => buffer.lookup('base', 'camera', { sec: 13, nanosec: 0 })).toThrow('no samples around 13.000 s');
    expect(() => buffer.lookup('map', 'camera', { sec: 11, nanosec: 0 })).toThrow('frames base, camera, table, wrist');
  });
});

describe('topics', () => {
  const listTopics = (names) =>
    names.split(/\s+/).map((name) => {
      const type = /info$/.test(name)
        ? 'CameraInfo'
        : /points2?$/.test(name)
          ? 'PointCloud2'
          : /compressed/.test(name)
            ? 'CompressedImage'
            : 'Image';
      return { name, type: name.startsWith('/tf') ? 'tf2_msgs/TFMessage' : `sensor_msgs/msg/${type}` };
    });

  test.each([
    [
      `/c/color/image_raw /c/color/image_raw/compressed /c/color/image_raw/compressedDepth /c/color/camera_info /c/infra1/image_rect_raw
       /c/depth/image_rect_raw /c/depth/camera_info /c/depth/color/points /c/aligned_depth_to_color/image_raw /c/aligned_depth_to_color/camera_info /tf`,
      '/c/aligned_depth_to_color/image_raw /c/color/image_raw /c/aligned_depth_to_color/camera_info /c/color/camera_info /tf',
    ],
    [
      '/rgb/image_raw /rgb/camera_info /depth/image_raw /depth/camera_info /ir/image_raw /points2 /tf_static',
      '/depth/image_raw /rgb/image_raw /depth/camera_info /rgb/camera_info /tf_static',
    ],
    [
      '/k/rgb/image_raw /k/rgb/image_color /k/rgb/image_mono /k/rgb/camera_info /k/depth/image /k/depth/image_raw /k/depth/camera_info',
      '/k/depth/image_raw /k/rgb/image_color /k/depth/camera_info /k/rgb/camera_info',
    ],
    [
      '/zed/rgb/image_rect_color /zed/right/image_rect_color /zed/rgb/camera_info /zed/right/camera_info /zed/depth/depth_registered /zed/depth/camera_info',
      '/zed/depth/depth_registered /zed/rgb/image_rect_color /zed/depth/camera_info /zed/rgb/camera_info',
    ],
    ['/rgbd/image /rgbd/depth_image /rgbd/camera_info /rgbd/points', '/rgbd/depth_image /rgbd/image /rgbd/camera_info'],
    ['/webcam/image_raw /lidar/points', '/lidar/points'],
  ])('are found in a driver’s list, by names alone: %#', (names, expected) => {
    expect(listSelectedTopics(selectTopics(listTopics(names))).join(' ')).toBe(expected);
  });

  test('of two cameras are listed, and the colour topic follows the chosen depth topic', () => {
    const topics = listTopics('/a/depth/image /a/color/image /b/depth/image/compressedDepth /b/color/image');
    expect(() => selectTopics(topics)).toThrow('several depth topics: /a/depth/image, /b/depth/image/compressedDepth');
    expect(selectTopics(topics, ['b/depth/image']).color).toBe('/b/color/image');
    expect(() => selectTopics(topics, ['/c'])).toThrow('no messages on /c. Its topics are /a/depth/image');
  });
});

describe('the assembler', () => {
  const TOPICS = { depth: 'd', color: 'c', depthInfo: 'di', colorInfo: 'ci', transforms: ['/tf_static'] };
  const createAssembler = (messages, options = {}) => {
    const assembler = new FrameAssembler({ ...TOPICS, ...options }, options);
    for (const [topic, message] of messages) assembler.push(topic, message);
    return assembler;
  };
  const INFOS = [
    ['di', createInfo(1)],
    ['ci', createInfo(1)],
  ];

  test('takes the newest depth image whose colour has arrived', async () => {
    const depths = [1, 1.1, 1.2].map((time, i) => ['d', createDepth(time, 1000 + i)]);
    const assembler = createAssembler([...depths, ['c', createColor(1.01, 0)], ['c', createColor(1.11, 1)]]);
    expect(assembler.takeNewest()).toBeUndefined();
    for (const info of INFOS) assembler.push(...info);
    const { source, stamp, frameId } = await assembler.takeNewest();
    expect([source.depth[0], source.colors[0], stamp, frameId]).toEqual([1001, 1, { sec: 1, nanosec: 1e8 }, 'camera']);
    expect(assembler.takeNewest()).toBeUndefined();
    assembler.push('c', createColor(1.19, 2));
    expect((await assembler.takeNewest()).source.colors[0]).toBe(2);
  });

  test('waits a second for colour that has stopped, and then no longer', async () => {
    const assembler = createAssembler([...INFOS, ['c', createColor(0.5)]]);
    const taken = [1, 1.5, 2, 2.1, 2.2].map((time) => {
      assembler.push('d', createDepth(time));
      return assembler.takeNewest();
    });
    expect((await Promise.all(taken)).map((frame) => frame?.source.colors)).toEqual([
      undefined,
      undefined,
      null,
      null,
      null,
    ]);
  });

  test('aligns two cameras by their transform, and without one leaves the colour out or refuses it', async () => {
    const messages = [
      ['di', createInfo(1, 'left')],
      ['ci', createInfo(1, 'right', 45)],
      ['d', createDepth(1, 1000, 'left')],
      ['c', createColor(1, 9, 'right')],
    ];
    const transform = ['/tf_static', createTransforms(0, 'left', 'right', [0.05, 0, 0])];
    const { source, frameId } = await createAssembler([...messages, transform]).takeNewest();
    expect([frameId, source.colorView.lens.fx, source.colorView.depthToColor[3]]).toEqual(['right', 45, -0.05]);

    const notices = [];
    const unaligned = await createAssembler(messages, { onNotice: ({ detail }) => notices.push(detail) }).takeNewest(
      true,
    );
    expect(unaligned).toMatchObject({ frameId: 'left', source: { colors: null } });
    expect(notices).toEqual([expect.stringContaining('no transform leads from left to right')]);
    await expect(createAssembler(messages, { isColorRequired: true }).takeNewest(true)).rejects.toThrow(
      'is not aligned',
    );
  });

  test('reads ROS 1 spellings, and takes a lens as raw or rectified by its topic', async () => {
    const { k, p, header } = createInfo(1);
    const distortion = [0.5, -0.02, 0, 0, 0, 0.9, 0.08, -0.01];
    const info = {
      header,
      ...SIZE,
      distortion_model: 'rational_polynomial',
      D: Float64Array.from(distortion),
      K: k,
      P: p,
    };
    const depth = { ...createDepth(0), header: { stamp: { secs: 3, nsecs: 4 }, frame_id: 'camera' } };
    for (const [topic, expected] of [
      ['/depth/image_raw', distortion],
      ['/depth/image_rect/compressedDepth', undefined],
    ]) {
      const options = { depth: topic, color: undefined, colorInfo: undefined };
      const { source, stamp } = await createAssembler(
        [
          ['di', info],
          [topic, depth],
        ],
        options,
      ).takeNewest();
      expect([source.camera.distortion, stamp]).toEqual([expected, { sec: 3, nanosec: 4 }]);
    }
  });
});
