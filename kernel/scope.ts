import { isAsyncFunction, isPromise } from 'node:util/types'
import { DisposalMode, type AwilixContainer } from 'awilix/browser'
import type { PluginContext } from './plugin.ts'
import type { Listener, Registry } from './registry.ts'
import { withTimeout } from './timeout.ts'
import type { Event, Hook } from './tokens.ts'

type Callback = () => unknown
export type Scope = ReturnType<typeof createScope>

interface ScopeOptions extends Pick<PluginContext, 'name' | 'kernel' | 'log'> {
  timeoutMs: number
  getConfig: () => Record<string, unknown>
  /** Fails the plugin without failing the operation that is in progress. */
  onFailure: (error: Error) => void
}

/** One plugin's `ctx`. Each registration is a scoped value of `container`, which disposes of them in reverse order. */
export function createScope(container: AwilixContainer, registry: Registry, options: ScopeOptions) {
  const { name, kernel, log, timeoutMs } = options
  const abortController = new AbortController()
  const readyCallbacks: Callback[] = []
  const drainCallbacks: Callback[] = []
  let disposal: Promise<void> | undefined

  const runShutdownCallback = (callback: Callback): Promise<unknown> =>
    withTimeout(Promise.try(callback), timeoutMs, 'stopping').catch((err: unknown) =>
      log.error({ err }, 'shutdown callback failed'),
    )

  function addDisposer<Disposer extends Callback>(disposer: Disposer): Disposer {
    const key = Symbol()
    // Not `asFunction`, which parses the function's source on each of several hundred calls at startup.
    const resolver = { lifetime: 'SCOPED', resolve: () => disposer, dispose: runShutdownCallback } as const
    // A `setup` that timed out may still be running, so dispose of its late registrations immediately.
    if (abortController.signal.aborted) void runShutdownCallback(disposer)
    else container.register(key, resolver).resolve(key)
    return disposer
  }

  /** Hooks run inside transactions, which cannot await a listener. */
  function addHookListener({ id }: Hook<unknown, unknown>, listener: Listener): () => void {
    const createError = (): Error => new Error(`"${name}" must listen to ${id} with a synchronous function`)
    if (isAsyncFunction(listener)) throw createError()
    function callListener(payload: unknown): unknown {
      try {
        const result = listener(payload)
        if (!isPromise(result)) return result
        result.catch((err: unknown) => log.error({ err }, `a listener of ${id} rejected`))
        removeListener()
        options.onFailure(createError())
        return undefined
      } catch (error) {
        // The error is logged by the hook's caller, which is another plugin.
        throw error instanceof Error && !('thrownBy' in error) ? Object.assign(error, { thrownBy: name }) : error
      }
    }
    const removeListener = registry.register(id, { owner: name, value: callListener })
    return removeListener
  }

  const ctx: PluginContext<Record<string, unknown>> = {
    name,
    kernel,
    log,
    signal: abortController.signal,
    get config() {
      return options.getConfig()
    },
    on(token: Hook<unknown, unknown> | Event<unknown>, value: Listener) {
      addDisposer(
        'isEvent' in token ? registry.register(token.id, { owner: name, value }) : addHookListener(token, value),
      )
    },
    call: registry.call,
    callPlugin: registry.callPlugin,
    add({ id, key, validateItem }, ...items) {
      const disposers = items.map((item) => {
        const validationError = validateItem?.(item)
        if (validationError) throw new Error(`invalid item for ${id}: ${validationError}`)
        return addDisposer(registry.register(id, { owner: name, value: item }, key && Object(item)[key]))
      })
      return () => disposers.forEach((dispose) => dispose())
    },
    all: registry.all,
    find: registry.find,
    onReady: (callback) => void readyCallbacks.push(callback),
    onDrain: (callback) => void drainCallbacks.push(callback),
    onStop: (callback) => void addDisposer(callback),
  }

  async function drain(): Promise<void> {
    for (const callback of drainCallbacks.splice(0).reverse()) await runShutdownCallback(callback)
  }

  async function dispose(): Promise<void> {
    await drain()
    abortController.abort()
    await (disposal ??= container.dispose({ mode: DisposalMode.SERIAL }))
  }
  return { ctx, readyCallbacks, drain, dispose }
}
