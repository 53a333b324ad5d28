type NumberArray = Float64Array | Float32Array | Int32Array | Uint8Array;

/** A typed array that grows, for files that do not state their counts. */
export class NumberList<Values extends NumberArray> {
  length = 0;
  private values: Values;

  constructor(private readonly ArrayType: new (length: number) => Values) {
    this.values = new ArrayType(256);
  }

  push(value: number): void {
    if (this.length === this.values.length) {
      const values = new this.ArrayType(2 * this.length);
      values.set(this.values);
      this.values = values;
    }
    this.values[this.length++] = value;
  }

  /** A view of the values, which a later `push` may detach from the list. */
  toArray(): Values {
    return this.values.subarray(0, this.length) as Values;
  }
}
