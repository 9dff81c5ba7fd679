import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { collection, hook, optional, query, service } from '../../../kernel/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

const createToken = (name) => service(`${name}@1`)
const Items = collection('things@1', 'name')

function createPlugin(name, needs = [], setup = async () => {}) {
  return {
    name,
    provides: createToken(name),
    needs: Object.fromEntries(
      needs.map((need) => (typeof need === 'string' ? [need, createToken(need)] : ['maybe', need])),
    ),
    setup: async (...args) => {
      await setup(...args)
      return { name }
    },
  }
}

const loadPlugins = (plugins, options) =>
  loadKernel({ home: createTempDirectory(), plugins, log: createTestLog().log, ...options })

async function startPlugins(plugins, options) {
  const kernel = await loadPlugins(plugins, options)
  await kernel.start()
  return kernel
}

const getOutcomes = (kernel) =>
  Object.fromEntries(kernel.status().map(({ name, state, reason }) => [name, reason ?? state]))

function throwError() {
  throw new Error('boom')
}

describe('order', () => {
  it('starts providers first and stops them last, for any graph in any input order', async () => {
    const graphs = fc.array(fc.record({ rank: fc.nat(), needs: fc.array(fc.nat(), { maxLength: 3 }) }), {
      maxLength: 8,
    })
    await fc.assert(
      fc.property(graphs, async (nodes) => {
        const startedNames = []
        const stoppedNames = []
        const plugins = nodes.map(({ needs }, index) => {
          const names = index === 0 ? [] : needs.map((need) => `p${need % index}`)
          return createPlugin(`p${index}`, names, (ctx, dependencies) => {
            expect(Object.values(dependencies).map(({ name }) => name)).toEqual([...new Set(names)])
            startedNames.push(ctx.name)
            ctx.onStop(() => stoppedNames.unshift(ctx.name))
          })
        })
        const getRank = ({ name }) => nodes[name.slice(1)].rank
        await (await startPlugins(plugins.toSorted((a, b) => getRank(a) - getRank(b)))).stop()
        expect(startedNames).toHaveLength(nodes.length)
        expect(stoppedNames).toEqual(startedNames)
      }),
      { numRuns: 40 },
    )
  })

  it('runs onReady after every setup, and onDrain before any onStop', async () => {
    const steps = []
    const recordPhases = (ctx) => {
      steps.push(`setup ${ctx.name}`)
      for (const phase of ['Ready', 'Drain', 'Stop']) ctx[`on${phase}`](() => steps.push(`${phase} ${ctx.name}`))
    }
    await (await startPlugins([createPlugin('b', ['a'], recordPhases), createPlugin('a', [], recordPhases)])).stop()
    expect(steps.join(', ')).toBe('setup a, setup b, Ready a, Ready b, Drain b, Drain a, Stop b, Stop a')
  })

  it('reports a missing service, another version, a duplicate and a cycle before anything starts', async () => {
    const kernel = await loadPlugins([
      createPlugin('unsatisfied', ['absent']),
      createPlugin('a'),
      { ...createPlugin('duplicate'), provides: createToken('a') },
      createPlugin('modern', [service('a@2')]),
      createPlugin('x', ['y']),
      createPlugin('y', ['x']),
      createPlugin('z', ['x']),
    ])
    expect(getOutcomes(kernel)).toEqual({
      unsatisfied: 'needs absent@1, which no plugin provides; add one that does under "plugins"',
      a: 'loaded',
      duplicate: '"a" already provides a@1; disable one of them',
      modern: 'needs a@2, which no plugin provides; "a" provides a@1, so update one of the two',
      x: 'dependency cycle: x → y → x',
      y: 'dependency cycle: x → y → x',
      z: 'needs "x", which failed',
    })
  })

  it('sets up only the provider and its dependencies for kernel.use', async () => {
    const kernel = await loadPlugins([createPlugin('a'), createPlugin('b', ['a']), createPlugin('c')])
    expect(await kernel.use(createToken('b'))).toEqual({ name: 'b' })
    expect(getOutcomes(kernel)).toEqual({ a: 'running', b: 'running', c: 'loaded' })
  })
})

describe('failure', () => {
  it.each([
    ['setup', throwError, 'boom'],
    ['an onReady callback', (ctx) => ctx.onReady(throwError), 'boom'],
    [
      'a setup that hangs',
      () => new Promise(() => {}),
      'starting timed out after 0.2 s; run slow operations in the background',
    ],
  ])(
    'in %s stops its dependants, disposes its registrations and leaves other plugins running',
    async (_, injectFault, reason) => {
      const Ping = hook('ping@1')
      let unaffectedValue
      let signal
      const kernel = await startPlugins(
        [
          createPlugin('faulty', [], (ctx) => {
            signal = ctx.signal
            ctx.add(Items, { name: 'left over' })
            ctx.on(Ping, throwError)
            return injectFault(ctx)
          }),
          createPlugin('dependant', ['faulty'], (ctx) => ctx.add(Items, { name: 'this too' })),
          createPlugin('unaffected', [optional(createToken('faulty'))], (ctx) => (unaffectedValue = ctx)),
        ],
        { timeoutMs: 200 },
      )
      expect(getOutcomes(kernel)).toEqual({
        faulty: reason,
        dependant: 'needs "faulty", which failed',
        unaffected: 'running',
      })
      expect(signal.aborted).toBe(true)
      expect(unaffectedValue.all(Items)).toEqual([])
      expect(() => unaffectedValue.call(Ping)).not.toThrow()
    },
  )

  it('of a required service fails the start and stops what had started', async () => {
    const kernel = await loadPlugins(
      [createPlugin('a'), createPlugin('essential', [], throwError), createPlugin('later')],
      {
        required: [createToken('essential')],
      },
    )
    await expect(kernel.start()).rejects.toThrow('Backchannel needs essential@1, but "essential" is failed: boom')
    expect(getOutcomes(kernel)).toEqual({ a: 'stopped', essential: 'boom', later: 'loaded' })
  })

  it('in one onStop callback does not skip the others', async () => {
    const stoppedNames = []
    const kernel = await startPlugins([
      createPlugin('a', [], (ctx) => [() => stoppedNames.push('a'), throwError].forEach(ctx.onStop)),
    ])
    await kernel.stop()
    expect(stoppedNames).toEqual(['a'])
  })

  it('names both plugins when they claim one name in a collection', async () => {
    const addItem = (ctx) => ctx.add(Items, { name: 'same' })
    const kernel = await startPlugins([createPlugin('a', [], addItem), createPlugin('b', [], addItem)])
    expect(getOutcomes(kernel)).toEqual({
      a: 'running',
      b: '"same" in things@1 is already registered by "a"; choose another name',
    })
  })
})

describe('hooks', () => {
  it('stop at the first answer of a query, and match tokens by id', async () => {
    let context
    await startPlugins([
      createPlugin('a', [], (ctx) => ctx.on(query('ask@1'), (n) => (n > 1 ? 'a' : undefined))),
      createPlugin('b', [], (ctx) => {
        context = ctx
        ctx.on(query('ask@1'), () => 'b')
      }),
    ])
    expect([1, 2].map((n) => context.call(query('ask@1'), n))).toEqual(['b', 'a'])
  })

  it('reject an async listener, which a transaction could not wait for', async () => {
    const kernel = await startPlugins([createPlugin('a', [], (ctx) => ctx.on(hook('ping@1'), async () => {}))])
    expect(getOutcomes(kernel)).toEqual({ a: '"a" must listen to ping@1 with a synchronous function' })
  })
})
