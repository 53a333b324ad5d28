/** A new object for each allocation, so that it tells whether the slot has been reused. */
interface Allocation {
  slot: number;
}

/** Assigns the slots of a buffer to entries, each named by an owner and a key, and evicts the least recently used. */
export class SlotTable {
  /** The least recently used first. */
  private readonly allocations: Set<Allocation>;
  private readonly allocationsByOwner = new WeakMap<object, Map<string, Allocation>>();

  constructor(readonly slotCount: number) {
    this.allocations = new Set(Array.from({ length: slotCount }, (_, slot) => ({ slot })));
  }

  /** The slot of a resident entry, which becomes the most recently used. */
  find(owner: object, key: string): number | undefined {
    const allocation = this.allocationsByOwner.get(owner)?.get(key);
    if (!allocation || !this.allocations.delete(allocation)) return undefined;
    this.allocations.add(allocation);
    return allocation.slot;
  }

  /** `find` returns the slot only after `register` has been called. */
  allocate(owner: object, key: string): { slot: number; register(): void } {
    const [oldest] = this.allocations;
    const allocation = { ...oldest };
    this.allocations.delete(oldest);
    this.allocations.add(allocation);
    const register = (): void => void this.allocationsByOwner.getOrInsert(owner, new Map()).set(key, allocation);
    return { slot: allocation.slot, register };
  }
}
