import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { createReportFiles } from '../../report/files';
import { downloadFile } from '../shell/files';
import type { EvaluationState } from '../store/state';

export function ExportMenu({ evaluation, method }: { evaluation: EvaluationState; method: string }): ReactNode {
  const files = createReportFiles(evaluation.report, evaluation.sweeps, document, evaluation.problems).filter(
    (file) => !file.method || file.method === method,
  );
  return (
    <>
      <button type="button" popoverTarget="exports">
        <Download size={15} /> Export
      </button>
      <div id="exports" popover="auto" className="menu exports">
        {files.map(({ name, contents }) => (
          <button key={name} type="button" className="quiet" onClick={() => downloadFile(name, contents())}>
            {name}
          </button>
        ))}
      </div>
    </>
  );
}
