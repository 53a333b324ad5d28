import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '../../report/plurals';
import { ChoiceButtons } from '../shell/ChoiceButtons';
import { downloadFile } from '../shell/files';
import { Segmented } from '../shell/Segmented';
import { engine, runTask } from '../store/engine';
import { rereadQuery, setSceneFlag } from '../store/queries';
import { formatReading, listAlternativeReadings } from '../store/readings';
import type { ScanItem } from '../store/state';
import { useStore } from '../store/state';

/** How the query's files were read, the other ways to read them, and the export of its cloud. */
export function QueryDetails({ query }: { query: ScanItem }): ReactNode {
  const domain = useStore((state) => state.domain);
  const save = async (format: 'pcd' | 'ply'): Promise<void> => {
    const file = await runTask((job) => engine.exportCloud({ id: query.id }, format, job));
    if (file) downloadFile(`${query.name}.${format}`, file);
  };
  return (
    <div className="query-details">
      {domain === 'objects' && (
        <Segmented
          label="The query shows"
          options={{ object: 'One object', scene: 'A scene' }}
          value={query.scene ? 'scene' : 'object'}
          onChange={(kind) => setSceneFlag(query, kind === 'scene')}
        />
      )}
      {query.path && (
        <>
          <p className="note">{formatReading(query)}</p>
          <ChoiceButtons
            overrideChoices={{
              groups: listAlternativeReadings(query),
              choose: (overrides) => rereadQuery(query, overrides),
            }}
          />
        </>
      )}
      <div className="export-cloud note">
        <span>{formatCount(query.pointCount, 'point')}</span>
        {(['pcd', 'ply'] as const).map((format) => (
          <button
            key={format}
            type="button"
            className="quiet"
            aria-label={`Export the query as ${format.toUpperCase()}`}
            onClick={() => save(format)}
          >
            <Download size={13} /> {format.toUpperCase()}
          </button>
        ))}
      </div>
    </div>
  );
}
