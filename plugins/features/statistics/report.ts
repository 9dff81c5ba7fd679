// Builds the report from the stored sums and the open spans. It is read-only, so it works while the disk is full.
import type { ActionOutput, Figures } from '../../contracts/index.ts'
import { formatDay, getMidnight, splitByDay } from '../../lib/days.ts'
import { measureSpan } from './spans.ts'
import { ZERO_FIGURES, type NamedFigures, type StatisticsStore } from './store.ts'

const FIGURE_NAMES = Object.keys(ZERO_FIGURES) as (keyof Figures)[]

const getStartOfDay = (day: string): number => new Date(`${day}T00:00`).getTime()

function sumFigures(rows: Figures[]): Figures {
  const sums = { ...ZERO_FIGURES }
  for (const row of rows) for (const metricName of FIGURE_NAMES) sums[metricName] += row[metricName]
  return sums
}

function sumByName(rows: NamedFigures[]): NamedFigures[] {
  const groups = Map.groupBy(rows, ({ name }) => name)
  return [...groups.keys()].sort().map((name) => ({ name, ...sumFigures(groups.get(name)!) }))
}

/** Covers all time if `dayCount` is omitted. */
export function buildReport(store: StatisticsStore, now: number, dayCount?: number): ActionOutput<'statistics.get'> {
  const today = formatDay(now)
  const range = dayCount ? { firstDay: formatDay(getMidnight(now, 1 - dayCount)), lastDay: today } : undefined
  const dayRows = store.listSums('day', range)
  const projectRows = store.listSums('project', range)
  const agentRows = store.listSums('agent', range)

  for (const span of store.listSpans()) {
    for (const [day, figures] of measureSpan(span, now)) {
      if (range && day < range.firstDay) continue
      dayRows.push({ name: day, ...ZERO_FIGURES, ...figures })
      projectRows.push({ name: span.project ?? '', ...ZERO_FIGURES, ...figures })
      agentRows.push({ name: span.agent ?? '', ...ZERO_FIGURES, ...figures })
    }
  }

  // A recorded day can be later than today if the clock was set back.
  const days = [range?.firstDay ?? today, today, ...dayRows.map(({ name }) => name)].sort()
  for (const [name] of splitByDay(getStartOfDay(days[0]!), getStartOfDay(days.at(-1)!) + 1)) {
    dayRows.push({ name, ...ZERO_FIGURES })
  }

  return {
    total: sumFigures(agentRows),
    byDay: sumByName(dayRows),
    byProject: sumByName(projectRows),
    byAgent: sumByName(agentRows),
    wakes: store.listWakeCounts(range),
  }
}
