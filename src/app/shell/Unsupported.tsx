import type { ReactNode } from 'react';
import { SERVER_MODE } from '../server/connection';

export function Unsupported({ cause }: { cause: string }): ReactNode {
  return (
    <main className="unsupported">
      <img src="./icon.svg" alt="" width={48} height={48} />
      <h1>Cloudmatch needs WebGPU</h1>
      <p>{cause}.</p>
      {!SERVER_MODE && (
        <>
          <p>Where Cloudmatch is installed, this command opens the same page in any browser, with or without a GPU:</p>
          <pre>
            <code>npx cloudmatch ui</code>
          </pre>
          <p>Or give this browser WebGPU:</p>
          <ul>
            {!window.isSecureContext && (
              <li>Open this page through https or localhost: browsers hide WebGPU from other pages.</li>
            )}
            <li>Use a current Chrome, Edge, Safari or Firefox, with hardware acceleration switched on.</li>
            <li>
              In Chrome on Linux, enable <code>chrome://flags/#enable-unsafe-webgpu</code> and{' '}
              <code>chrome://flags/#enable-vulkan</code>, then restart it.
            </li>
          </ul>
        </>
      )}
    </main>
  );
}
