import { expect, it } from 'vitest'
import { clickRefresh } from '../../../companion/page/connector-settings.ts'
import { refreshConnector } from '../../../companion/maintenance.ts'
import { useCompanion } from './harness.js'

const startCompanion = useCompanion()

it.each(['disabled', 'spinner'])("clicks Refresh on the connector's page and waits for it: %s", async (indicator) => {
  const { runJob, record, getPage } = await startCompanion(
    { refreshIndicator: indicator, refreshMs: 400 },
    { waitsMs: { control: 3000 } },
  )
  await runJob(refreshConnector)
  expect(await getPage().locator('button:disabled, .spinner').count()).toBe(0)
  expect(record.loads.at(-1).path).toBe('/settings/plugins-settings/plugin_asdk_app_backchannel')
  expect([record.refreshes, record.clicks]).toMatchObject([[{ connector: 'Backchannel' }], []])
})

/** Applies the short `waitsMs` once the settings page has loaded, so that its navigation does not time out. */
async function runClickRefresh(switches, waitsMs) {
  const companion = await startCompanion(switches)
  const error = await companion
    .runJob(async (context, job) => {
      const pageSession = await context.acquireTab(job, () => true)
      pageSession.tab.page.once('domcontentloaded', () => Object.assign(pageSession.timeouts, waitsMs))
      return clickRefresh(pageSession, 'asdk_app_backchannel')
    })
    .catch((thrown) => thrown)
  return { ...companion, error }
}

it.each([
  ['is missing, so that Delete is third', { refresh: 'missing' }],
  ['has an unknown label', { language: 'ja' }],
  ['is ambiguous', { refresh: 'duplicate' }],
])('clicks nothing if Refresh %s', async (_, switches) => {
  const { error, record, getPage } = await runClickRefresh(switches, { load: 1500 })
  expect(error.message).toContain('no button was identified as Refresh')
  expect(await getPage().locator('button.danger').count()).toBe(1)
  expect([record.refreshes, record.clicks]).toEqual([[], []])
})

it('reports a refresh that does not finish', async () => {
  const { error } = await runClickRefresh({ refresh: 'hang' }, { refresh: 300 })
  expect(error.message).toContain('did not finish')
})
