import { asValue, createContainer } from 'awilix/browser'
import type { TObject } from 'typebox'
import { buildConfigRules, getMountPath, type ConfigRules, type ConfigSource } from './claims.ts'
import { BackchannelError, isBackchannelError } from './errors.ts'
import { checkDependencies, describeUnavailableService, findProvider, listDependencies } from './order.ts'
import { markFailed, sortByDependencies, type PluginRecord } from './order.ts'
import { ConfigChanged, listProvided, PluginFailed, type Kernel, type Plugin, type RootLogger } from './plugin.ts'
import { createRegistry } from './registry.ts'
import { createScope, type Scope } from './scope.ts'
import { withTimeout } from './timeout.ts'
import type { Service } from './tokens.ts'

export interface KernelOptions {
  home: string
  /** The default plugins. Their config keys stay valid when they are disabled or replaced. */
  defaults: readonly Plugin[]
  /** Services without which startup fails, unless their provider is dormant. */
  required: readonly Service<unknown>[]
  /** The root config keys that belong to no plugin. */
  hostSchema: TObject
  openConfig(rules: ConfigRules): ConfigSource
  log: RootLogger
  /** The timeout for each lifecycle callback of a plugin. */
  timeoutMs: number
}

/** Opens the config and orders the plugins, without running any `setup`. */
export function createKernel(unsortedRecords: PluginRecord[], options: KernelOptions): Kernel {
  const { home, required, log, timeoutMs } = options
  const rules = buildConfigRules(unsortedRecords, options.defaults, options.hostSchema, log)
  const config = options.openConfig(rules)
  unsortedRecords.filter(({ state }) => state === 'loaded').forEach(applyConfig)
  const records = sortByDependencies(unsortedRecords)

  const container = createContainer({ strict: true })
  const registry = createRegistry(log)
  const scopes = new Map<PluginRecord, Scope>()
  const setupPromises = new Map<PluginRecord, Promise<void>>()
  /** The teardown of plugins that failed while running. */
  let failureTeardown: Promise<unknown> = Promise.resolve()
  const resolveService = <T>(token: Service<T>): T => container.resolve<T>(token.id, { allowUnregistered: true })
  let stopWatching: (() => void) | undefined
  let stopPromise: Promise<void> | undefined

  function applyConfig(record: PluginRecord): void {
    const path = getMountPath(record.plugin)
    const flagKey = record.plugin.config?.enabledBy
    const keyError = rules.claims.map((claim) => claim.owner === record.name && config.getKeyError(claim)).find(Boolean)
    if (flagKey && config.getValues(path)[flagKey] === false)
      Object.assign(record, { state: 'dormant', reason: `${[...path, flagKey].join('.')} is false` })
    else if (keyError) markFailed(record, new BackchannelError('invalid', 'invalid_config', keyError))
  }

  /** Concurrent callers share one run of `setup`. */
  const setUpPlugin = (record: PluginRecord): Promise<void> => setupPromises.getOrInsertComputed(record, runSetup)

  async function runSetup(record: PluginRecord): Promise<void> {
    if (record.state !== 'loaded') return
    for (const token of listDependencies(record)) {
      const provider = findProvider(token, records)
      if (provider) await setUpPlugin(provider)
    }
    if (!checkDependencies(record, records)) return

    const { name, plugin } = record
    const path = getMountPath(plugin)
    const scope = createScope(container.createScope(), registry, {
      name,
      kernel,
      timeoutMs,
      log: log.child({ plugin: name }),
      getConfig: () => config.getValues(path),
      onFailure: (error) => failRunningPlugin(record, error),
    })
    scopes.set(record, scope)
    // Registered first, so that the services are withdrawn after the plugin's own disposers.
    for (const { token } of listProvided(plugin))
      scope.ctx.onStop(() => container.register(token.id, asValue(undefined)))
    const dependencies = Object.entries(plugin.needs ?? {}).map(([key, token]) => [key, resolveService(token)])
    await runStartupStep(record, async () => {
      const providedValue = await plugin.setup?.(scope.ctx, Object.fromEntries(dependencies))
      if (record.state !== 'loaded' || scope.ctx.signal.aborted) return
      for (const { token, key } of listProvided(plugin)) {
        const instance = key ? (providedValue as Record<string, unknown> | undefined)?.[key] : providedValue
        if (!instance) throw new Error(`setup must return its ${token.id} service${key ? ` as "${key}"` : ''}`)
        container.register(token.id, asValue(instance))
      }
      record.state = 'running'
    })
  }

  /** Runs `setup` or an `onReady` callback. A failure stops only that plugin and its dependants. */
  async function runStartupStep(record: PluginRecord, step: () => unknown): Promise<void> {
    try {
      await withTimeout(step(), timeoutMs, 'starting')
    } catch (error) {
      markFailed(record, error)
      await tearDownUnavailable()
    }
  }

  async function tearDownUnavailable(): Promise<void> {
    for (const record of records.filter((candidate) => !checkDependencies(candidate, records)).reverse())
      await tearDownPlugin(record)
  }

  /** The teardown is deferred, because the caller may be inside a transaction. */
  function failRunningPlugin(record: PluginRecord, error: Error): void {
    markFailed(record, error)
    log.error({ plugin: record.name }, `failed: ${error.message}`)
    failureTeardown = failureTeardown
      .then(tearDownUnavailable)
      .then(() => registry.call(PluginFailed, { name: record.name }))
  }

  async function tearDownPlugin(record: PluginRecord): Promise<void> {
    await scopes.get(record)?.dispose()
    scopes.delete(record)
    if (record.state === 'running') record.state = 'stopped'
  }

  function createUnavailableError(token: Service<unknown>): Error {
    const provider = findProvider(token, records)
    if (isBackchannelError(provider?.error)) return provider.error
    return new BackchannelError('unavailable', 'role_unavailable', describeUnavailableService(token, provider))
  }

  function assertRequiredServices(): void {
    for (const token of required) {
      const state = findProvider(token, records)?.state
      if (!state || state === 'off' || state === 'failed') throw createUnavailableError(token)
    }
  }

  async function startAll(): Promise<void> {
    if (config.error) throw new BackchannelError('invalid', 'invalid_config', config.error)
    assertRequiredServices()
    for (const record of records) {
      await setUpPlugin(record)
      assertRequiredServices()
    }
    for (const [record, scope] of scopes) {
      for (const step of scope.readyCallbacks) if (scopes.has(record)) await runStartupStep(record, step)
      assertRequiredServices()
    }
    stopWatching = config.watch(() => registry.call(ConfigChanged))
    for (const { name, reason, error } of records.filter(({ state }) => state === 'failed'))
      log.error({ plugin: name, err: error instanceof Error ? (error.cause ?? error) : undefined }, `failed: ${reason}`)
  }

  async function stopAll(): Promise<void> {
    stopWatching?.()
    await failureTeardown
    const runningPlugins = [...scopes.keys()].reverse()
    for (const record of runningPlugins) await scopes.get(record)?.drain()
    for (const record of runningPlugins) await tearDownPlugin(record)
  }

  const kernel: Kernel = {
    home,
    config,
    plugins: records.filter((record) => record.state !== 'off').map((record) => record.plugin),
    status: () =>
      records.map(({ name, source, state, reason, plugin }) => ({
        name,
        source,
        provides: listProvided(plugin)[0]?.token.id,
        needs: Object.values(plugin.needs ?? {}).map(({ id }) => id),
        state,
        reason,
      })),
    async use(token) {
      const provider = findProvider(token, records)
      if (provider) await setUpPlugin(provider)
      if (provider?.state !== 'running' && !token.optional) throw createUnavailableError(token)
      return resolveService(token)
    },
    start: () =>
      startAll().catch(async (error: unknown) => {
        await kernel.stop()
        throw error
      }),
    stop: () => (stopPromise ??= stopAll()),
  }
  return kernel
}
