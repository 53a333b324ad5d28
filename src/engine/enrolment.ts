import type { View } from '../data/view';
import type { Gpu } from '../gpu/gpu';
import type { DescribeOptions } from '../methods/method';
import { getMethod, type MethodName } from '../methods/table';
import { formatObjectGap, type NormalizedView } from '../preprocessing/normalize';

/** Describes each view by the `options.methods` of its domain. For a view that none can match, returns the reason. */
export async function validateViews(
  gpu: Gpu,
  views: (View & Pick<NormalizedView, 'objectGap'>)[],
  options: DescribeOptions<MethodName>,
): Promise<(string | undefined)[]> {
  const matchable = new Set<View>();
  const reasons = new Map<View, string>();
  for (const [method, methods] of Map.groupBy(options.methods, getMethod)) {
    const domainViews = views.filter(({ domain }) => domain === method.domain);
    for (const [i, isMatchable] of (await method.describe(gpu, domainViews, { ...options, methods })).entries()) {
      if (isMatchable) matchable.add(domainViews[i]);
      else reasons.set(domainViews[i], method.noDescriptorsReason);
    }
  }
  return views.map((view) => {
    if (view.objectGap) return `${formatObjectGap(view.objectGap)}. Enrol each from its own cloud`;
    return matchable.has(view) ? undefined : reasons.get(view);
  });
}
