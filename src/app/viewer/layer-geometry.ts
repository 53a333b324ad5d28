import {
  BufferAttribute,
  BufferGeometry,
  Color,
  LinearSRGBColorSpace,
  LineBasicMaterial,
  LineSegments,
  type Matrix4,
  type Object3D,
  Points,
  type ShaderMaterial,
} from 'three';
import { createVec3, type Vec3 } from '../../data/cloud';
import { getVec3, samplePointIndices } from '../../data/framing';
import type { Layer } from './layers';
import { getFraming } from './transforms';

/** One slice is gathered, painted and uploaded in a few milliseconds. */
const SLICE_POINT_COUNT = 160_000;
const DOT_SIZE = 1.35;
/** Nothing on the way to the canvas converts colours, so this one must not be converted either. */
const NORMAL_MATERIAL = new LineBasicMaterial({ color: new Color().setHex(0x56b4e9, LinearSRGBColorSpace) });

/**
 * A layer's points on the GPU. Slice k holds every point whose index leaves remainder k, so any few slices show the
 * whole cloud, thinned. Each is made when it is first drawn.
 */
export class LayerGeometry {
  readonly sliceCount: number;
  private readonly slices: Points[] = [];
  private readonly coloredSlices = new Set<number>();
  private normalLines: LineSegments | undefined;

  constructor(
    public layer: Layer,
    /** To world coordinates. */
    public matrix: Matrix4,
    private getColor: (point: number) => Vec3,
    private readonly material: ShaderMaterial,
  ) {
    this.sliceCount = Math.ceil(layer.cloud.positions.length / 3 / SLICE_POINT_COUNT);
  }

  /** In metres. */
  get dotSize(): number {
    return (this.layer.dotSize ?? DOT_SIZE) * getFraming(this.layer.cloud).spacing;
  }

  /** For another layer of the same cloud. */
  update(layer: Layer, matrix: Matrix4, getColor: (point: number) => Vec3): this {
    this.coloredSlices.clear();
    this.disposeNormalLines();
    return Object.assign(this, { layer, matrix, getColor });
  }

  getSlice(index: number): Points {
    this.slices[index] ??= new Points(this.createSliceGeometry(index), this.material);
    if (!this.coloredSlices.has(index)) this.updateColors(index);
    return this.applyMatrix(this.slices[index]);
  }

  /** Short lines along the normals of a sample of the points. */
  normals(): LineSegments | undefined {
    const { cloud, normals } = this.layer;
    if (!normals) return undefined;
    if (!this.normalLines) {
      const length = 0.07 * getFraming(cloud).radius;
      const ends = samplePointIndices(cloud).flatMap((point) => {
        const start = getVec3(cloud.positions, point);
        return [...start, ...createVec3((axis) => start[axis] + length * normals[3 * point + axis])];
      });
      const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(Float32Array.from(ends), 3));
      this.normalLines = new LineSegments(geometry, NORMAL_MATERIAL);
    }
    return this.applyMatrix(this.normalLines);
  }

  dispose(): void {
    this.disposeNormalLines();
    for (const getSlice of this.slices) getSlice.geometry.dispose();
  }

  private disposeNormalLines(): void {
    this.normalLines?.geometry.dispose();
    this.normalLines = undefined;
  }

  private applyMatrix<T extends Object3D>(object: T): T {
    return Object.assign(object, { matrixWorld: this.matrix, matrixWorldAutoUpdate: false, frustumCulled: false });
  }

  private createSliceGeometry(index: number): BufferGeometry {
    const { positions } = this.layer.cloud;
    const count = Math.ceil((positions.length / 3 - index) / this.sliceCount);
    const slicePositions = new Float32Array(3 * count);
    for (let i = 0, point = index; i < count; i++, point += this.sliceCount) {
      for (let axis = 0; axis < 3; axis++) slicePositions[3 * i + axis] = positions[3 * point + axis];
    }
    return new BufferGeometry()
      .setAttribute('position', new BufferAttribute(slicePositions, 3))
      .setAttribute('tint', new BufferAttribute(new Uint8Array(4 * count), 4, true));
  }

  private updateColors(index: number): void {
    const tint = this.slices[index].geometry.getAttribute('tint');
    const { highlights } = this.layer;
    for (let i = 0, point = index; i < tint.count; i++, point += this.sliceCount) {
      const color = this.getColor(point);
      for (let channel = 0; channel < 3; channel++) tint.array[4 * i + channel] = color[channel];
      tint.array[4 * i + 3] = !highlights || highlights(point) ? 255 : 0;
    }
    tint.needsUpdate = true;
    this.coloredSlices.add(index);
  }
}
