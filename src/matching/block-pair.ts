import foldSets, { MAXIMUM, MEAN, MINIMUM } from '#shaders/matching/fold_sets.wgsl';
import type { Scope } from '../gpu/scope';
import { computeRowDistances, createMatrix, type MatrixRegion } from './rows';
import type { SetBlock } from './sets';

const FOLDS = { minimum: MINIMUM, maximum: MAXIMUM, mean: MEAN };

type Fold = keyof typeof FOLDS;
type Side = 'queries' | 'gallery';

/** A block of query sets and a block of gallery sets, with what several distances between them share. */
export class BlockPair {
  private crossL1: MatrixRegion | undefined;

  constructor(
    readonly scope: Scope,
    readonly queries: SetBlock,
    readonly gallery: SetBlock,
  ) {}

  /** The L1 distance from every query descriptor to every gallery descriptor, computed once. */
  getDescriptorDistances(): MatrixRegion {
    if (!this.crossL1) {
      const [a, b] = [this.queries, this.gallery].map((block) => ({ buffer: block.rows, count: block.rowCount }));
      this.crossL1 = createMatrix(this.scope, a.count, b.count);
      computeRowDistances(this.scope, 'l1', a, b, { width: this.queries.width }, this.crossL1);
    }
    return this.crossL1;
  }

  /**
   * Folds the descriptor distances of each pair of sets: by `inner` over one side's descriptors, then by `outer` over
   * the other's. The target keeps the larger of that and its previous value.
   */
  foldDistances(innerSide: Side, inner: Fold, outer: Fold, target: MatrixRegion): void {
    const { queries, gallery } = this;
    const [rows, columns] =
      innerSide === 'queries' ? [queries.sizes.length, gallery.rowCount] : [queries.rowCount, gallery.sizes.length];
    const partial = createMatrix(this.scope, rows, columns);
    this.fold(innerSide, inner, this.getDescriptorDistances(), rows, columns, partial);
    const outerSide = innerSide === 'queries' ? 'gallery' : 'queries';
    this.fold(outerSide, outer, partial, queries.sizes.length, gallery.sizes.length, target);
  }

  private fold(
    side: Side,
    fold: Fold,
    input: MatrixRegion,
    rowCount: number,
    columnCount: number,
    target: MatrixRegion,
  ): void {
    const block = this[side];
    const args = {
      values: input.buffer,
      inputStride: input.stride,
      offsets: block.offsets,
      foldRows: Number(side === 'queries'),
      rowCount,
      columnCount,
      folded: target.buffer,
      outputStart: target.start,
      outputStride: target.stride,
    };
    const cost = (20 * block.rowCount) / block.sizes.length;
    this.scope.dispatch(foldSets, args, {
      threads: rowCount * columnCount,
      cost,
      constants: { FOLD: FOLDS[fold] },
    });
  }
}
