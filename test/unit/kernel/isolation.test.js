import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { describe, expect, it, onTestFinished } from 'vitest'
import { query, service } from '../../../kernel/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { ChatChanged, MessageAdded } from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'
import { startService, startWorkingChat } from '../../support/service.js'

const getStatus = (kernel, name) => kernel.status().find((plugin) => plugin.name === name)

async function loadPlugins(plugins) {
  const kernel = await loadKernel({ home: createTempDirectory(), plugins, log: createTestLog().log })
  onTestFinished(() => kernel.stop())
  return kernel
}

describe('an asynchronous listener on a synchronous hook', () => {
  it('fails its plugin at the start if it is an async function, and sending still succeeds', async () => {
    const service = await startService({ config: { plugins: { faulty: './faulty.mjs' } } })
    const source = `export default { name: 'faulty', setup: (ctx) => ctx.on({ id: '${MessageAdded.id}' }, async () => {}) }`
    writeFileSync(join(service.home, 'faulty.mjs'), source)
    await service.restart()

    expect(getStatus(service.kernel, 'faulty')).toMatchObject({
      state: 'failed',
      reason: `"faulty" must listen to ${MessageAdded.id} with a synchronous function`,
    })
    const chat = await service.openChat('On it.')
    await chat.steer('Hello')
    expect(await chat.texts()).toEqual(['On it.', 'Hello'])
  })

  it.each([
    ['a promise', () => Promise.resolve()],
    ['a rejected promise', () => Promise.reject(new Error('listener rejected'))],
  ])('fails its plugin and the dependants if it returns %s, and sending still succeeds', async (_, listener) => {
    const Faulty = service('faulty@1')
    const stoppedNames = []
    const faultyPlugin = {
      name: 'faulty',
      provides: Faulty,
      setup(ctx) {
        ctx.on(MessageAdded, listener)
        ctx.onStop(() => stoppedNames.push(ctx.name))
        return {}
      },
    }
    const dependant = {
      name: 'dependant',
      needs: { faulty: Faulty },
      setup: (ctx) => ctx.onStop(() => stoppedNames.push(ctx.name)),
    }
    const { service: testService, chat } = await startWorkingChat({ plugins: [faultyPlugin, dependant] })
    await chat.steer('Hello')

    expect(await chat.texts()).toEqual(['On it.', 'Hello'])
    expect(stoppedNames).toEqual(['dependant', 'faulty'])
    const { plugins } = await testService.act('service.status')
    expect(plugins.filter(({ state }) => state === 'failed')).toMatchObject([
      { name: 'faulty', reason: expect.stringContaining('synchronous function') },
      { name: 'dependant', reason: 'needs "faulty", which failed' },
    ])
    expect(testService.logged).toContainEqual(expect.objectContaining({ plugin: 'faulty', level: 50 }))
  })

  it('does not answer a query with its promise', async () => {
    const Question = query('question@1')
    let context
    const kernel = await loadPlugins([
      { name: 'faulty', setup: (ctx) => ctx.on(Question, () => Promise.resolve('wrong')) },
      {
        name: 'correct',
        setup: (ctx) => {
          context = ctx
          ctx.on(Question, () => 'right')
        },
      },
    ])
    await kernel.start()
    expect(context.call(Question)).toBe('right')
  })
})

it.each([
  ['throws', () => JSON.parse('')],
  ['rejects', async () => JSON.parse('')],
])('runs the later listeners of an event when one %s, and logs that against its plugin', async (_, listener) => {
  const changedChatIds = []
  const { service: testService, chat } = await startWorkingChat({
    plugins: [
      { name: 'faulty', setup: (ctx) => ctx.on(ChatChanged, listener) },
      { name: 'later', setup: (ctx) => ctx.on(ChatChanged, ({ id }) => void changedChatIds.push(id)) },
    ],
  })
  await expect.poll(() => changedChatIds).toContain(chat.chatId)
  expect(testService.logged).toContainEqual(expect.objectContaining({ plugin: 'faulty', level: 50 }))
})

it('runs each setup once for concurrent calls of use and start', async () => {
  const Base = service('base@1')
  const Top = service('top@1')
  const setupCalls = []
  async function setup(ctx) {
    setupCalls.push(ctx.name)
    await setImmediate()
    return { name: ctx.name }
  }
  const kernel = await loadPlugins([
    { name: 'base', provides: Base, setup },
    { name: 'top', provides: Top, needs: { base: Base }, setup },
  ])
  const [first, second] = await Promise.all([kernel.use(Top), kernel.use(Top), kernel.use(Base), kernel.start()])
  expect(setupCalls).toEqual(['base', 'top'])
  expect(first).toBe(second)
})
