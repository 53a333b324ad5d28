import { BOOKS, DRAWERS, PAINTING, PLAIN, PLANKS, RUG, STRIPES, TILES, WINDOW } from '#shaders/simulation/room.wgsl';
import type { Vec3 } from '../data/cloud';

/** A finish, with its base and accent colours as 0xRRGGBB. */
export const FINISHES = {
  plain: PLAIN,
  planks: PLANKS,
  tiles: TILES,
  stripes: STRIPES,
  books: BOOKS,
  painting: PAINTING,
  rug: RUG,
  drawers: DRAWERS,
  window: WINDOW,
};

export type Material = [finish: keyof typeof FINISHES, base: number, accent?: number];

export interface Box {
  low: Vec3;
  high: Vec3;
  material: Material;
}

export interface Room {
  name: string;
  boxes: Box[];
}

/** Rooms are 5 m square and 2.6 m high, with the origin in the middle of the floor. Cameras face the wall at z = −2.5. */
const WALL = 2.5;
const OAK: Material = ['planks', 0xb98a55, 0x8d5f35];
const SKY: Material = ['window', 0x9cc8f0, 0x5f9a52];

type Span = [number, number];

const createBox = (x: Span, y: Span, z: Span, material: Material): Box => ({
  low: [x[0], y[0], z[0]],
  high: [x[1], y[1], z[1]],
  material,
});
const createBackWallBox = (x: Span, y: Span, depth: number, material: Material): Box =>
  createBox(x, y, [-WALL, depth - WALL], material);
const createLeftWallBox = (z: Span, y: Span, depth: number, material: Material): Box =>
  createBox([-WALL, depth - WALL], y, z, material);
const createRightWallBox = (z: Span, y: Span, depth: number, material: Material): Box =>
  createBox([WALL - depth, WALL], y, z, material);

function createWalls(floor: Material, back: Material, sides: number): Box[] {
  const [all, high]: Span[] = [
    [-WALL, WALL],
    [0, 2.6],
  ];
  const plain: Material = ['plain', sides];
  return [
    createBox(all, [-0.1, 0], all, floor),
    createBox(all, [2.6, 2.7], all, ['plain', 0xf4f2ee]),
    createBox(all, high, [-WALL - 0.1, -WALL], back),
    createBox(all, high, [WALL, WALL + 0.1], plain),
    createBox([-WALL - 0.1, -WALL], high, all, plain),
    createBox([WALL, WALL + 0.1], high, all, plain),
  ];
}

function createTable(x: Span, z: Span, height: number, material: Material): Box[] {
  const createLeg = (side: number): Box =>
    createBox([side - 0.03, side + 0.03], [0, height - 0.05], [z[0] + 0.05, z[1] - 0.05], material);
  return [createBox(x, [height - 0.05, height], z, material), createLeg(x[0] + 0.1), createLeg(x[1] - 0.1)];
}

function createSofa(x: Span, color: number): Box[] {
  const cloth: Material = ['plain', color];
  const createArmrest = (from: number): Box => createBackWallBox([from, from + 0.2], [0, 0.62], 0.92, cloth);
  return [
    createBackWallBox(x, [0, 0.44], 0.9, cloth),
    createBackWallBox(x, [0, 0.9], 0.28, cloth),
    createArmrest(x[0] - 0.2),
    createArmrest(x[1]),
  ];
}

export const ROOMS: readonly Room[] = [
  {
    name: 'living room',
    boxes: [
      ...createWalls(OAK, ['plain', 0xe9dfcc], 0xded3bd),
      ...createSofa([-1.3, 0.7], 0x2f6f7a),
      ...createTable([-0.85, 0.25], [-1.15, -0.55], 0.42, ['plain', 0x4a3322]),
      createBackWallBox([-1.15, -0.7], [0.44, 0.82], 0.42, ['stripes', 0xe8b23a, 0xfff4de]),
      createBox([-1.5, 1], [0, 0.012], [-1.45, 0.2], ['rug', 0xa53a30, 0xead9b6]),
      createBackWallBox([-1.2, 0.1], [1.15, 1.95], 0.04, ['painting', 0xd9662e, 0x24477a]),
      createBackWallBox([0.3, 0.8], [1.3, 1.9], 0.04, ['painting', 0x3b8a62, 0xe5bb3c]),
      createBackWallBox([1.3, 2.3], [0, 1.9], 0.34, ['books', 0xf0ebe0, 0xffd9c0]),
      createLeftWallBox([-1.9, -0.4], [0.85, 2.1], 0.05, SKY),
    ],
  },
  {
    name: 'kitchen',
    boxes: [
      ...createWalls(['tiles', 0xe8e6e0, 0x3d4149], ['tiles', 0xf1f4f2, 0xe4ebe8], 0xf0ead8),
      createBackWallBox([-2.5, 1.2], [0, 0.88], 0.6, ['drawers', 0x6f9a86, 0xe6d9a8]),
      createBackWallBox([-2.5, 1.22], [0.88, 0.93], 0.64, OAK),
      createBackWallBox([-2.5, -0.8], [1.5, 2.1], 0.35, ['drawers', 0xf3f0e8, 0x333333]),
      createBackWallBox([-0.5, 0.9], [1.1, 2.1], 0.04, SKY),
      createBackWallBox([-1.9, -1.35], [0.93, 1.23], 0.42, ['drawers', 0xc8352e, 0x222222]),
      createBackWallBox([1.35, 2.15], [0, 1.85], 0.7, ['plain', 0xc5ccd2]),
      createBackWallBox([1.5, 1.85], [1.1, 1.55], 0.71, ['painting', 0xe2b93b, 0x3f7fc4]),
      ...createTable([0.2, 1.5], [-0.8, 0], 0.75, OAK),
    ],
  },
  {
    name: 'library',
    boxes: [
      ...createWalls(['planks', 0x6d4529, 0x4e2f1b], ['plain', 0x35524a], 0x3f5f55),
      createBackWallBox([-2.4, -0.5], [0, 2.3], 0.36, ['books', 0x8a5c34, 0xffe6c8]),
      createBackWallBox([0.6, 2.45], [0, 2.3], 0.36, ['books', 0x8a5c34, 0xd8e6ff]),
      createLeftWallBox([-2, 0.3], [0, 2.3], 0.36, ['books', 0x8a5c34, 0xffd0c0]),
      createBackWallBox([-0.33, 0.43], [1.1, 2], 0.04, ['painting', 0x8c2f2a, 0xc9a23f]),
      ...createTable([-0.5, 1.1], [-1.2, -0.4], 0.76, ['plain', 0x9a6a3c]),
      createBox([0.4, 0.75], [0.76, 0.88], [-0.9, -0.62], ['stripes', 0x27447a, 0xe8e0c8]),
    ],
  },
  {
    name: 'bedroom',
    boxes: [
      ...createWalls(['plain', 0xb7ad9e], ['stripes', 0xdfe5f0, 0xb9c6e0], 0xe8ebf2),
      createBackWallBox([-0.9, 0.9], [0, 1.1], 0.1, OAK),
      createBackWallBox([-0.82, 0.82], [0, 0.5], 2, ['rug', 0x4a5d9c, 0xf3efe6]),
      createBackWallBox([-0.72, -0.06], [0.5, 0.64], 0.55, ['plain', 0xfbf8f2]),
      createBackWallBox([0.06, 0.72], [0.5, 0.64], 0.55, ['plain', 0xfbf8f2]),
      createBackWallBox([-1.6, -1.05], [0, 0.58], 0.42, ['drawers', 0xf2ede2, 0x8d5f35]),
      createBackWallBox([-0.55, 0.55], [1.4, 2], 0.04, ['painting', 0xe79aa2, 0x56699f]),
      createRightWallBox([-2.3, -0.6], [0, 2.1], 0.6, ['drawers', 0xd8bd94, 0x333333]),
      createLeftWallBox([-1.7, -0.6], [0.9, 2.1], 0.05, SKY),
    ],
  },
];
