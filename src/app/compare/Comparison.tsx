import { lazy, type ReactNode, Suspense, useEffect, useEffectEvent, useState } from 'react';
import { type Explanation, VARIANTS } from '../../client';
import { shortenName } from '../shell/text';
import { getGallery, runTask } from '../store/engine';
import type { Subject } from './subject';

const PairComparison = lazy(() => import('./pairs/PairComparison'));
const PaperComparison = lazy(() => import('./paper/PaperComparison'));

interface Loaded {
  key: string;
  subject: Subject;
  /** Undefined if the call failed or was cancelled. */
  explanation: Explanation | undefined;
}

/** A query beside its matches, in the viewer for their kind of explanation. The last stays until the next arrives. */
export function Comparison({ subject }: { subject: Subject }): ReactNode {
  const [attempt, setAttempt] = useState(0);
  const [loaded, setLoaded] = useState<Loaded | null>(null);
  const key = `${getExplanationKey(subject)} ${attempt}`;
  const load = useEffectEvent(async (requestKey: string, controller: AbortController): Promise<Loaded> => {
    return { key: requestKey, subject, explanation: await loadExplanation(subject, controller) };
  });
  useEffect(() => {
    const controller = new AbortController();
    let isCurrent = true;
    void load(key, controller).then((result) => isCurrent && setLoaded(result));
    return () => {
      isCurrent = false;
      controller.abort();
    };
  }, [key]);

  if (!loaded) return null;
  const { explanation } = loaded;
  const shown = loaded.key === key ? subject : loaded.subject;
  if (!explanation) {
    return (
      <div className="empty">
        <button type="button" onClick={() => setAttempt(attempt + 1)}>
          Show {shortenName(shown.query.name)}
        </button>
      </div>
    );
  }
  return (
    <Suspense>
      {explanation.kind === 'pairs' ? (
        <PairComparison subject={shown} explanation={explanation} />
      ) : (
        <PaperComparison subject={shown} explanation={explanation} />
      )}
    </Suspense>
  );
}

/** Each match is explained at the pose that its answer gave. */
function loadExplanation({ query, matches, gallery, method, settings }: Subject, controller: AbortController) {
  const inputs = matches.map(({ item, distance, alignment }) => ({ viewId: item.id, distance, ...alignment }));
  return runTask(
    async (job) => (await getGallery(gallery)).explain({ id: query.id }, inputs, { ...job, method, settings }),
    controller,
  );
}

/** Subjects with equal keys have the same explanation. Variants of a family with equal baselines only weigh differently. */
function getExplanationKey({ query, matches, gallery, method, settings }: Subject): string {
  const { family = method, baselines } = VARIANTS[method];
  const weights = new Set<string | undefined>(Object.values(VARIANTS).map(({ weight }) => weight?.setting));
  const unweighted = Object.entries(settings).filter(([name]) => !weights.has(name));
  const poses = matches.map(({ item, alignment }) => [item.id, alignment?.pose]);
  return JSON.stringify([query.id, poses, gallery.map(({ id }) => id), family, baselines, unweighted]);
}
