// Mutation testing for contract suites. A feature is one member, hook, listener, collection, tool or action.
import { AgentTools, OwnerActions } from '../../plugins/contracts/index.ts'
import { defaultPlugins } from '../../plugins/index.ts'

const ITEM_KINDS = { [AgentTools.id]: 'tool', [OwnerActions.id]: 'action' }

export function listFeatures(coverage) {
  const { services, items = [], hooks = [], listensTo = [], collections = [], tools = [], actions = [] } = coverage
  return [
    ...[...services, ...items].flatMap(({ id, members }) => members.map((member) => `member ${id} ${member}`)),
    ...hooks.map(({ id }) => `hook ${id}`),
    ...listensTo.map(({ id }) => `listener ${id}`),
    ...collections.map(({ id }) => `collection ${id}`),
    ...tools.map((name) => `tool ${name}`),
    ...actions.map((name) => `action ${name}`),
  ]
}

/** Returns a function that calls `implementation`, or returns `fallback` if `feature` is disabled. */
const guardFunction =
  (useFeature, feature, implementation, fallback) =>
  (...args) =>
    useFeature(feature) ? implementation(...args) : fallback

function wrapMembers({ id }, service, useFeature) {
  return new Proxy(service, {
    get(target, member) {
      const value = target[member]
      if (typeof member === 'symbol' || value === undefined) return value
      const feature = `member ${id} ${member}`
      if (typeof value === 'function') return guardFunction(useFeature, feature, value.bind(target))
      return useFeature(feature) ? value : undefined
    },
  })
}

function wrapContext(ctx, coverage, useFeature) {
  function wrapItem({ id }, item) {
    if (coverage.items?.some((token) => token.id === id)) return wrapMembers({ id }, item, useFeature)
    if (!ITEM_KINDS[id]) return item
    return { ...item, run: guardFunction(useFeature, `${ITEM_KINDS[id]} ${item.name}`, item.run, {}) }
  }
  const overrides = {
    call: (hook, payload) => (useFeature(`hook ${hook.id}`) ? ctx.call(hook, payload) : undefined),
    on: (hook, listener) => ctx.on(hook, guardFunction(useFeature, `listener ${hook.id}`, listener)),
    add: (collection, ...items) => ctx.add(collection, ...items.map((item) => wrapItem(collection, item))),
    all: (collection) => (useFeature(`collection ${collection.id}`) ? ctx.all(collection) : []),
    find: (collection, key) => (useFeature(`collection ${collection.id}`) ? ctx.find(collection, key) : undefined),
  }
  return Object.create(ctx, Object.getOwnPropertyDescriptors(overrides))
}

function wrapPlugin(plugin, coverage, useFeature) {
  async function setup(ctx, needs) {
    const providedValue = await plugin.setup(wrapContext(ctx, coverage, useFeature), needs)
    if (plugin.provides.id) return wrapMembers(plugin.provides, providedValue, useFeature)
    return Object.fromEntries(
      Object.entries(plugin.provides).map(([key, token]) => [key, wrapMembers(token, providedValue[key], useFeature)]),
    )
  }
  return { ...plugin, setup }
}

const listProvidedTokens = ({ provides = {} }) => (provides.id ? [provides] : Object.values(provides))

/**
 * Returns the built-in providers of `services`, which call `useFeature(feature)` before each use of a feature. If it
 * returns false, the feature does nothing.
 */
export function wrapProviders(coverage, useFeature) {
  const serviceIds = new Set(coverage.services.map(({ id }) => id))
  return defaultPlugins
    .filter((plugin) => listProvidedTokens(plugin).some(({ id }) => serviceIds.has(id)))
    .map((plugin) => wrapPlugin(plugin, coverage, useFeature))
}
