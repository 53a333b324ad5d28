import './speed.css';
import type { ReactNode } from 'react';
import { BenchmarkCard } from './BenchmarkCard';
import { StagesCard } from './StagesCard';

export default function SpeedTab(): ReactNode {
  return (
    <main className="speed">
      <StagesCard />
      <BenchmarkCard />
    </main>
  );
}
