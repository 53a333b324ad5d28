import { getLabelKey, type Label } from '../../data/view';

/** Why rates on these labels would be trivial, if they would. Without `queries`, each view is left out in turn. */
export function findLabelProblem(gallery: readonly Label[], queries: readonly Label[]): string | undefined {
  const labelCount = new Set(gallery.map(getLabelKey)).size;
  if (labelCount === 1) return `Every gallery view is labelled "${gallery[0].object}"`;
  if (queries.length === 0 && labelCount === gallery.length) return 'No two views have the same label';
}
