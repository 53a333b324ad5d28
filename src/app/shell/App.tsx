import { type ComponentType, lazy, type ReactNode, Suspense } from 'react';
import { RecogniseTab } from '../recognise/RecogniseTab';
import { type State, useStore } from '../store/state';
import { DropZones } from './DropZones';
import { Header } from './Header';
import { Notices } from './Notices';
import { Unsupported } from './Unsupported';

const VIEWS: Record<State['tab'], ComponentType> = {
  recognise: RecogniseTab,
  results: lazy(() => import('../results/ResultsTab')),
  play: lazy(() => import('../play/PlayTab')),
  map: lazy(() => import('../map/MapTab')),
  evaluate: lazy(() => import('../evaluate/EvaluateTab')),
  speed: lazy(() => import('../speed/SpeedTab')),
};

export function App(): ReactNode {
  const engine = useStore((state) => state.engine);
  const domain = useStore((state) => state.domain);
  const View = VIEWS[useStore((state) => state.tab)];
  if (engine.status === 'unsupported') return <Unsupported cause={engine.cause} />;
  return (
    <div className="app">
      <Header />
      <Suspense key={domain}>
        <View />
      </Suspense>
      <Notices />
      <DropZones />
    </div>
  );
}
