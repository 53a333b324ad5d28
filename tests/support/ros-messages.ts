// Builders of ROS messages as plain objects, in the spelling of ROS 2.
export const SIZE = { width: 32, height: 24 };

export function createHeader(time, frameId = 'camera') {
  const nanoseconds = Math.round(time * 1e6) * 1000;
  return { stamp: { sec: Math.floor(nanoseconds / 1e9), nanosec: nanoseconds % 1e9 }, frame_id: frameId };
}

export function createImage(header, encoding, samples, { width, height } = SIZE) {
  const data = new Uint8Array(samples.buffer);
  return { header, height, width, encoding, is_bigendian: 0, step: data.length / height, data };
}

/** A flat wall at `millimetres`. */
export function createDepth(time, millimetres = 1000, frameId = 'camera', size = SIZE) {
  const samples = new Uint16Array(size.width * size.height).fill(millimetres);
  return createImage(createHeader(time, frameId), '16UC1', samples, size);
}

export function createColor(time, level = 100, frameId = 'camera', size = SIZE) {
  const samples = new Uint8Array(3 * size.width * size.height).fill(level);
  return createImage(createHeader(time, frameId), 'rgb8', samples, size);
}

export function createInfo(time, frameId = 'camera', focal = 30, { width, height } = SIZE) {
  const [cx, cy] = [(width - 1) / 2, (height - 1) / 2];
  return {
    header: createHeader(time, frameId),
    height,
    width,
    distortion_model: 'plumb_bob',
    d: [0, 0, 0, 0, 0],
    k: [focal, 0, cx, 0, focal, cy, 0, 0, 1],
    r: [1, 0, 0, 0, 1, 0, 0, 0, 1],
    p: [focal, 0, cx, 0, 0, focal, cy, 0, 0, 0, 1, 0],
    binning_x: 0,
    binning_y: 0,
    roi: { x_offset: 0, y_offset: 0, height: 0, width: 0, do_rectify: 0 },
  };
}

/** `yaw` is in radians. */
export function createTransforms(time, parent, child, [x, y, z], yaw = 0) {
  const rotation = { x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) };
  const transform = { translation: { x, y, z }, rotation };
  return { transforms: [{ header: createHeader(time, parent), child_frame_id: child, transform }] };
}

/** `points` are `[x, y, z, 0xRRGGBB]`. */
export function createPointCloud(points, width, { isBigEndian = false, rowPadding = 0 } = {}) {
  const [height, rowStep] = [points.length / width, 20 * width + rowPadding];
  const view = new DataView(new ArrayBuffer(rowStep * height));
  for (const [i, point] of points.entries()) {
    const offset = Math.floor(i / width) * rowStep + 20 * (i % width);
    for (const axis of [0, 1, 2]) view.setFloat32(offset + 4 * axis, point[axis], !isBigEndian);
    view.setUint32(offset + 16, point[3], !isBigEndian);
  }
  return {
    header: createHeader(1),
    height,
    width,
    fields: Object.entries({ x: 0, y: 4, z: 8, rgb: 16 }).map(([name, offset]) => ({
      name,
      offset,
      datatype: 7,
      count: 1,
    })),
    is_bigendian: Number(isBigEndian),
    point_step: 20,
    row_step: rowStep,
    data: new Uint8Array(view.buffer),
    is_dense: 0,
  };
}

/** The RVL stream of `depth`, after its width and height. */
export function encodeRvl(depth, { width, height }) {
  const nibbles = [];
  const writeValue = (value) => {
    nibbles.push((value & 7) | (value > 7 ? 8 : 0));
    if (value > 7) writeValue(value >> 3);
  };
  for (let i = 0, previous = 0; i < depth.length;) {
    const first = i;
    while (depth[i] === 0) i++;
    writeValue(i - first);
    const start = i;
    while (depth[i] > 0) i++;
    writeValue(i - start);
    for (const value of depth.subarray(start, i)) {
      writeValue(value >= previous ? 2 * (value - previous) : 2 * (previous - value) - 1);
      previous = value;
    }
  }
  const words = new Uint32Array(Math.ceil(nibbles.length / 8));
  for (const [i, nibble] of nibbles.entries()) words[i >> 3] |= nibble << (28 - 4 * (i % 8));
  return new Uint8Array(Uint32Array.of(width, height, ...words).buffer);
}
