import * as fc from 'fast-check'
import { expect, it, onTestFinished, vi } from 'vitest'
import { splitByDay } from '../../../plugins/lib/days.ts'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'

const MINUTE_MS = 60_000
const HOUR_MS = 60 * MINUTE_MS

function stubTimeZone(zone) {
  vi.stubEnv('TZ', zone)
  onTestFinished(() => void vi.unstubAllEnvs())
}

it('sums turns, time, calls and goals by day, project and agent', async () => {
  stubTimeZone('UTC')
  const service = await startService({ config: { projects: { shop: createTempDirectory() } } })
  const chat = await service.openChat()
  await chat.act('chat.setProject', { project: 'shop' })
  await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Ship' })
  await service.clock.pass(10 * MINUTE_MS)
  await chat.call('chat_write', { message: 'Sure?', question: true })
  await service.crash()
  service.clock.advance(12 * HOUR_MS)
  expect((await service.act('statistics.get', { days: 1 })).total.waitingMs).toBe(10 * MINUTE_MS)
  await chat.steer('yes')
  await service.clock.pass(HOUR_MS)
  await chat.call('chat_read')
  await service.clock.pass(5 * HOUR_MS)
  await chat.call('goal_finish', { expectedRevision: 1, status: 'completed' })
  await chat.listen('turn_completed')
  await chat.act('chat.delete')

  const weekReport = await service.act('statistics.get', { days: 7 })
  expect(weekReport.total).toEqual({ turns: 1, activeMs: 6 * MINUTE_MS, waitingMs: 12 * HOUR_MS, calls: 6, goals: 1 })
  expect(weekReport.byDay.map(({ calls }) => calls)).toEqual([0, 0, 0, 0, 0, 3, 3])
  expect(weekReport.byProject).toMatchObject([
    { name: '', calls: 1 },
    { name: 'shop', calls: 5 },
  ])
  expect(weekReport.byAgent).toEqual([{ name: 'ChatGPT', ...weekReport.total }])
  expect((await service.act('statistics.get')).byDay.map(({ name }) => name)).toEqual(['2030-01-01', '2030-01-02'])
})

it.each(['Europe/Berlin', 'America/Santiago'])(
  'splits any span by day, across the daylight saving changes of %s',
  async (zone) => {
    stubTimeZone(zone)
    await fc.assert(
      fc.property(
        fc.integer({ min: Date.UTC(2030, 0), max: Date.UTC(2031, 0) }),
        fc.nat(200 * 24),
        (startTime, hours) => {
          const days = [...splitByDay(startTime, startTime + hours * HOUR_MS)]
          expect(days.reduce((sum, [, ms]) => sum + ms, 0)).toBe(hours * HOUR_MS)
          expect(new Set(days.map(([day]) => day)).size).toBe(days.length)
        },
      ),
    )
  },
)
