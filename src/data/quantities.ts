// How figures are written for people, in the page, on the command line and in messages.

export function formatPercent(fraction: number): string {
  return `${Math.round(100 * fraction)}%`;
}

/** Never 100%, which no gallery justifies, and never rounded up to the 50% from which a query is known. */
export function formatConfidence(confidence: number): string {
  return formatPercent(Math.min(confidence, confidence < 0.5 ? 0.49 : 0.99));
}

/** In the metric unit that suits it, to `digitCount` significant digits. */
export function formatLength(metres: number, digitCount = 3): string {
  const rounded = Number(metres.toPrecision(digitCount));
  const [factor, unit] = rounded < 0.01 ? [1000, 'mm'] : rounded < 1 ? [100, 'cm'] : [1, 'm'];
  return `${Number((factor * rounded).toPrecision(digitCount))} ${unit}`;
}

/** An estimated length, such as a cloud's diameter. */
export function formatSize(metres: number): string {
  return formatLength(metres, 2);
}

/** Between descriptors. The pyramid match differs from 1 only in its later digits. */
export function formatDistance(distance: number): string {
  if (distance > 0.99 && distance < 1) return distance.toFixed(7);
  return Math.abs(distance) < 1e-6 ? '0' : distance.toPrecision(4);
}

/** As it reads after the word "in". */
export function formatUnits(units: unknown): string {
  return units === 'in' ? 'inches' : String(units);
}
