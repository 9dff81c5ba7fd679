import type { Figures } from '../../../plugins/contracts/index.ts'
import { formatDuration } from '../../core/components/time.svelte.ts'

export interface Bar {
  label: string
  value: number
  text: string
}

const formatCount = (value: number): string => value.toLocaleString()

export const METRICS: Record<keyof Figures, { title: string; description: string; format: (value: number) => string }> =
  {
    turns: {
      title: 'Turns',
      description: 'Your requests, messages or goals, that an agent completed.',
      format: formatCount,
    },
    activeMs: {
      title: 'Active time',
      description: 'Time that chats showed “Working”, added up.',
      format: formatDuration,
    },
    waitingMs: {
      title: 'Waiting on you',
      description: 'Time that chats showed “Needs you”, added up.',
      format: formatDuration,
    },
    calls: {
      title: 'Tool calls',
      description: "Calls to Backchannel, and to an agent's own tools where a driver or a hook sees them.",
      format: formatCount,
    },
    goals: { title: 'Goals', description: 'Goals that were completed.', format: formatCount },
  }

/** Above this count the bars would be too narrow, so the days are aggregated by month. */
export const MAX_DAILY_BARS = 120

export function buildBars(
  rows: (Figures & { name: string })[],
  metric: keyof Figures,
  getLabel: (name: string) => string,
): Bar[] {
  const sums = new Map<string, number>()
  for (const row of rows) sums.set(getLabel(row.name), (sums.get(getLabel(row.name)) ?? 0) + row[metric])
  return [...sums].map(([label, value]) => ({ label, value, text: METRICS[metric].format(value) }))
}
