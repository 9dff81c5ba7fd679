import { expect, it, onTestFinished } from 'vitest'
import { event } from '../../../kernel/index.ts'
import { Db } from '../../../plugins/contracts/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import storage from '../../../plugins/platform/storage/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

const Changed = event('changed@1')

async function startEmitter() {
  const receivedEvents = []
  let emit
  function setup(ctx) {
    ctx.on(Changed, (payload) => receivedEvents.push(payload))
    emit = (payload) => ctx.call(Changed, payload)
  }
  // The emitter does not depend on storage, so the deferral cannot rely on its cooperation.
  const plugins = [{ name: 'emitter', setup }, storage]
  const kernel = await loadKernel({ home: createTempDirectory(), plugins, log: createTestLog().log })
  onTestFinished(() => kernel.stop())
  await kernel.start()
  return { db: await kernel.use(Db), emit, received: receivedEvents }
}

it('delivers an event synchronously outside a transaction', async () => {
  const { emit, received } = await startEmitter()
  emit('immediate')
  expect(received).toEqual(['immediate'])
})

it('delivers the events of a transaction in order, after the outermost commit', async () => {
  const { db, emit, received } = await startEmitter()
  db.transaction(() => {
    db.transaction(() => emit('first'))
    emit('second')
    expect(received).toEqual([])
  })
  expect(received).toEqual(['first', 'second'])
})

it('drops the events of a transaction or savepoint that rolls back', async () => {
  const { db, emit, received } = await startEmitter()
  function emitAndRollBack() {
    emit('rolled back')
    throw new Error('rollback')
  }
  expect(() => db.transaction(emitAndRollBack)).toThrow('rollback')
  db.transaction(() => {
    expect(() => db.transaction(emitAndRollBack)).toThrow('rollback')
    emit('committed')
  })
  expect(received).toEqual(['committed'])
})
