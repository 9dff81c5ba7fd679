import { setImmediate } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { collection, event } from '../../../kernel/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

async function startPlugin(setup) {
  const plugins = [{ name: 'subject', setup }]
  const kernel = await loadKernel({ home: createTempDirectory(), plugins, log: createTestLog().log })
  await kernel.start()
  return kernel
}

it('awaits each disposer before the one that was registered earlier', async () => {
  const steps = []
  const kernel = await startPlugin((ctx) => {
    ctx.onStop(() => steps.push('first'))
    ctx.onStop(() => setImmediate().then(() => steps.push('second')))
  })
  await kernel.stop()
  expect(steps).toEqual(['second', 'first'])
})

it('disposes of a registration immediately if the plugin has stopped', async () => {
  const Items = collection('items@1')
  let context
  await (await startPlugin((ctx) => void (context = ctx))).stop()
  context.add(Items, 'late')
  expect(context.all(Items)).toEqual([])
})

it('starts every listener of an event synchronously, although an earlier one never settles', async () => {
  const Changed = event('changed@1')
  const receivedEvents = []
  let context
  await startPlugin((ctx) => {
    context = ctx
    ctx.on(Changed, () => new Promise(() => {}))
    ctx.on(Changed, (payload) => receivedEvents.push(payload))
  })
  context.call(Changed, 'payload')
  expect(receivedEvents).toEqual(['payload'])
})
