import { AsyncParallelHook, SyncBailHook, SyncHook } from 'tapable'
import { EventEmitting, type Logger } from './plugin.ts'
import type { Collection, Event, Hook } from './tokens.ts'

type Entry<Value> = { owner: string; value: Value }
export type Listener = (payload: unknown) => unknown
export type Registry = ReturnType<typeof createRegistry>

/** Listeners and collection items, by token id. */
export function createRegistry(log: Logger) {
  const entries = new Map<string, Map<unknown, Entry<unknown>>>()
  // Compiled hooks and item arrays. Tapable cannot remove a tap, so each change invalidates the token's entry.
  const cache = new Map<string, unknown>()

  /** Returns a function that removes `entry`. */
  function register(id: string, entry: Entry<unknown>, key: unknown = Symbol()): () => void {
    const tokenEntries = entries.getOrInsert(id, new Map())
    const { owner } = tokenEntries.get(key) ?? {}
    if (owner) throw new Error(`"${String(key)}" in ${id} is already registered by "${owner}"; choose another name`)
    tokenEntries.set(key, entry)
    cache.delete(id)
    return () => {
      if (tokenEntries.get(key) === entry) tokenEntries.delete(key)
      cache.delete(id)
    }
  }

  function getCached<Value, Result>(id: string, build: (current: Entry<Value>[]) => Result): Result {
    return cache.getOrInsertComputed(id, () =>
      build([...(entries.get(id)?.values() ?? [])] as Entry<Value>[]),
    ) as Result
  }

  function callHook({ id, stopsAtAnswer }: Hook<unknown, unknown>, payload: unknown): unknown {
    return getCached(id, (listeners: Entry<Listener>[]) => {
      const hook = new (stopsAtAnswer ? SyncBailHook : SyncHook)<[unknown], unknown>(['payload'])
      for (const { owner, value } of listeners) hook.tap(owner, value)
      return hook
    }).call(payload)
  }

  /** Starts every listener synchronously, and awaits none. */
  function dispatchEvent({ id }: Event<unknown>, payload: unknown): void {
    void getCached(id, (listeners: Entry<Listener>[]) => {
      const hook = new AsyncParallelHook<[unknown]>(['payload'])
      for (const { owner, value } of listeners) {
        const logError = (err: unknown): void => log.error({ plugin: owner, err }, `a listener of ${id} failed`)
        hook.tapPromise(owner, (argument) => Promise.try(value, argument).catch(logError) as Promise<void>)
      }
      return hook
    }).promise(payload)
  }

  function emitEvent(event: Event<unknown>, payload: unknown): void {
    const dispatch = (): void => dispatchEvent(event, payload)
    if (!callHook(EventEmitting, dispatch)) dispatch()
  }

  return {
    register,
    call: (token: Hook<unknown, unknown> | Event<unknown>, payload?: unknown) =>
      'isEvent' in token ? emitEvent(token, payload) : callHook(token, payload),
    callPlugin(plugin: string, { id }: Hook<unknown>, payload: unknown): void {
      for (const { owner, value } of entries.get(id)?.values() ?? []) if (owner === plugin) (value as Listener)(payload)
    },
    all: <Item>({ id }: Collection<Item>) => getCached(id, (items: Entry<Item>[]) => items.map(({ value }) => value)),
    find: <Item>({ id }: Collection<Item>, name: string) => entries.get(id)?.get(name)?.value as Item | undefined,
  }
}
