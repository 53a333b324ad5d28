import { INTERLEAVED } from '#shaders/features/region.wgsl';
import regionMembers from '#shaders/features/region_members.wgsl';
import shapeDistribution from '#shaders/features/shape_distribution.wgsl';
import spinImage from '#shaders/features/spin_image.wgsl';
import { findCoprimeStride, range } from '../data/lists';
import { buildGrid, type Grid } from '../geometry/grid';
import { type Keypoints, readCentres } from '../geometry/keypoints';
import { estimateNormals, estimateNormalsAt } from '../geometry/normals';
import type { Launch, Signature } from '../gpu/kernel';
import type { Scope } from '../gpu/scope';
import type { DescriptorInput, DescriptorRows } from './stage';

export interface RegionSampling {
  radius: number;
  /** The maximum number of points that are used of a region. */
  capacity: number;
  seed: number;
}

type RegionArguments = Omit<Signature<typeof spinImage>['args'], 'keypointNormals'>;

/** The regions around a batch's keypoints. Their descriptor inputs are computed lazily. */
export class Regions {
  private memberLists: GPUBuffer | undefined;
  private descriptorInput: DescriptorInput | undefined;
  private readonly rows: GPUBuffer;
  private readonly count: number;

  /** `normalGrid` is at the radius that gives a normal. */
  constructor(
    readonly scope: Scope,
    private readonly normalGrid: Grid,
    private readonly keypoints: Keypoints,
    private readonly sampling: RegionSampling,
  ) {
    const allIndices = Uint32Array.from(keypoints.flat());
    this.rows = scope.upload(allIndices);
    this.count = allIndices.length;
  }

  /** 10 × 10 nodes that sum to 1. */
  computeSpinImages(): Promise<DescriptorRows> {
    const keypointNormals = estimateNormalsAt(this.scope, this.normalGrid, this.rows, this.count);
    return this.describeMembers(100, (args, launch) =>
      this.scope.dispatch(spinImage, { ...args, keypointNormals }, launch),
    );
  }

  /** 16 bins of distance between two points, from 0 to twice the radius, that sum to 1. */
  computeShapeDistributions(): Promise<DescriptorRows> {
    return this.describeMembers(16, (args, launch) => this.scope.dispatch(shapeDistribution, args, launch));
  }

  /** For a descriptor that uses every neighbour. */
  async prepareDescriptorInput(): Promise<DescriptorInput> {
    const { scope, normalGrid, keypoints } = this;
    this.descriptorInput ??= {
      grid: await buildGrid(scope, normalGrid.batch, this.sampling.radius),
      normals: estimateNormals(scope, normalGrid),
      keypoints,
      centres: await readCentres(scope, normalGrid.batch, keypoints),
    };
    return this.descriptorInput;
  }

  /** The lists of sampled points that `region.wgsl` reads. */
  private getMembers(): GPUBuffer {
    if (this.memberLists) return this.memberLists;
    const { scope, sampling } = this;
    const { batch } = this.normalGrid;
    let firstRow = 0;
    const groups = this.keypoints.flatMap((indices, c) => {
      const count = batch.counts[c];
      const stride = findCoprimeStride(count);
      const end = firstRow + indices.length;
      const starts = range(Math.ceil(indices.length / regionMembers.workgroupSize)).map(
        (group) => firstRow + group * regionMembers.workgroupSize,
      );
      firstRow = end;
      // Each group starts at another point, or the same few points would give all of a frame's descriptors the same error.
      return starts.map((start, g) => [
        start,
        end,
        Math.floor(((sampling.seed * Math.E + g * Math.SQRT2) % 1) * count),
        stride,
      ]);
    });
    this.memberLists = scope.createBuffer(INTERLEAVED * Math.ceil(firstRow / INTERLEAVED) * (sampling.capacity + 1));
    const args = {
      ...this.getArguments(),
      groups: scope.upload(Uint32Array.from(groups.flat())),
      members: this.memberLists,
    };
    scope.dispatch(regionMembers, args, { groups: groups.length, cost: 10 * Math.max(...batch.counts) });
    return this.memberLists;
  }

  private getArguments() {
    return { ...this.normalGrid.batch.buffers, ...this.sampling, keypoints: this.rows };
  }

  private async describeMembers(
    length: number,
    dispatch: (args: RegionArguments, launch: Launch) => void,
  ): Promise<DescriptorRows> {
    const { scope, count: rowCount } = this;
    const [rows, described] = [scope.createBuffer(length * rowCount), scope.createBuffer(rowCount)];
    dispatch(
      { ...this.getArguments(), members: this.getMembers(), rowCount, rows, described },
      { threads: rowCount, cost: 400 * this.sampling.capacity },
    );
    return { rows, described: await scope.readWords(described, rowCount) };
  }
}
