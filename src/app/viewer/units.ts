/** The longest of 1, 2 and 5 times a power of ten that is within a length. */
export function roundLengthDown(metres: number): number {
  const power = 10 ** Math.floor(Math.log10(metres));
  return power * ([5, 2].find((step) => step * power <= metres) ?? 1);
}
