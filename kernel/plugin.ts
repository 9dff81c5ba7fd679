import type { Static, TObject } from 'typebox'
import { event, query, type Collection, type Event, type Hook, type Service } from './tokens.ts'

type Awaitable<T> = T | Promise<T>
type Needs = Record<string, Service<unknown>>
type Resolved<N extends Needs> = { [Name in keyof N]: N[Name] extends Service<infer T> ? T : never }
type Provides = Service<unknown> | Needs | undefined
type Provided<P extends Provides> = P extends Service<infer T> ? T : P extends Needs ? Resolved<P> : void

/** Pino's signature: a message, or fields and a message. Pass an error in the field `err`. */
export type Logger = Record<
  'debug' | 'info' | 'warn' | 'error',
  (fieldsOrMessage: object | string, message?: string) => void
>
export type RootLogger = Logger & { child(bindings: { plugin: string }): Logger }

export interface Plugin<P extends Provides = Provides, N extends Needs = Needs, Schema extends TObject = TObject> {
  name: string
  /** One token, whose service `setup` returns, or a record of tokens, for which it returns the same keys. */
  provides?: P
  needs?: N
  config?: {
    /** The dotted path of the object that contains these keys: `''` for the root. Default: `pluginConfig.<name>`. */
    at?: string
    /** A key with a `default` may be omitted from the file. A change to a key with `restart: true` needs a restart. */
    schema: Schema
    /** A boolean key. While it is false, this plugin and its dependants are dormant. */
    enabledBy?: string
  }
  /**
   * Checks the whole config, defaults included, for a combination that the schemas cannot express. A returned error
   * rejects the file or the save, as a schema violation does. Runs without `setup`.
   */
  validateConfig?(values: Record<string, unknown>): { path: string[]; text: string } | undefined
  /** Read by the CLI without running `setup`. Create them with `defineCommand`. */
  commands?: readonly object[]
  /** Run by `doctor`, also without `setup`. Create them with `defineCheck`. */
  checks?: readonly object[]
  setup?(ctx: PluginContext<Static<Schema>>, needs: Resolved<N>): Awaitable<NoInfer<Provided<P>>>
}

export function definePlugin<
  P extends Provides = undefined,
  N extends Needs = {},
  Schema extends TObject = TObject<{}>,
>(plugin: Plugin<P, N, Schema>): Plugin<P, N, Schema> {
  return plugin
}

/** Each token in `provides`, with its key in the result of `setup`. A single token has no key. */
export function listProvided({ provides = {} }: Plugin): { token: Service<unknown>; key?: string }[] {
  if (typeof provides.id === 'string') return [{ token: provides as Service<unknown> }]
  return Object.entries(provides as Needs).map(([key, token]) => ({ key, token }))
}

/** A plugin's access to the kernel. Everything registered through it is disposed when the plugin stops. */
export interface PluginContext<Config = unknown> {
  readonly name: string
  readonly kernel: Kernel
  readonly log: Logger
  /** A getter for the current values. Read it at the point of use, so that config edits apply without a restart. */
  readonly config: Config
  /** Aborts when the plugin stops. */
  readonly signal: AbortSignal

  /** A hook's `listener` that is async or returns a promise fails this plugin. */
  on<Payload, Result>(hook: Hook<Payload, Result>, listener: (payload: Payload) => Result): void
  on<Payload>(event: Event<Payload>, listener: (payload: Payload) => unknown): void
  call(event: Event<void>): void
  call<Payload>(event: Event<Payload>, payload: NoInfer<Payload>): void
  call<Result>(hook: Hook<void, Result>): Result
  call<Payload, Result>(hook: Hook<Payload, Result>, payload: Payload): Result
  /** Calls only the listeners of the plugin named `plugin`, to replay a call that it missed. */
  callPlugin<Payload>(plugin: string, hook: Hook<Payload, void>, payload: NoInfer<Payload>): void
  /** Returns a function that removes `items`. */
  add<Item>(collection: Collection<Item>, ...items: NoInfer<Item>[]): () => void
  all<Item>(collection: Collection<Item>): readonly Item[]
  find<Item>(collection: Collection<Item>, name: string): Item | undefined

  /** Runs after every plugin's `setup`. Start accepting requests here. */
  onReady(callback: () => unknown): void
  /** Runs before any plugin stops. Finish in-flight requests here. */
  onDrain(callback: () => unknown): void
  /** Runs when this plugin stops, after its dependants and in reverse order of registration. */
  onStop(callback: () => unknown): void
}

export interface PluginStatus {
  name: string
  /** `built-in`, or the module specifier from the config file. */
  source: string
  /** The id of the first service that the plugin provides. */
  provides?: string
  needs: string[]
  /** `off`: disabled by the `plugins` key. `dormant`: disabled by a `config.enabledBy` key. */
  state: 'loaded' | 'running' | 'stopped' | 'off' | 'dormant' | 'failed'
  reason?: string
}

export interface Kernel {
  readonly home: string
  readonly config: {
    readonly file: string
    readonly schema: object
    /** Each key, with the plugin that declares it. */
    readonly keys: readonly { path: string[]; owner: string; schema: Record<string, unknown> }[]
    /** The file's values with defaults applied. Differs from the running values for the keys in `pendingRestart`. */
    readonly saved: Record<string, unknown>
    /** The file's raw values, without defaults and with `${env:…}` and `${file:…}` unresolved. */
    readonly raw: Record<string, unknown>
    readonly isReadOnly: boolean
    /** Writes `value` at `path`, preserving comments, if the resulting config is valid. `undefined` removes the key. */
    save(path: string[], value: unknown): void
    /** Like `save`, for single items of an array of strings. The other items, references included, stay as written. */
    editList(path: string[], edit: { add: string[] } | { remove: string }): void
    /** The error of the first `${env:…}` or `${file:…}` at or below `path` that could not be resolved. */
    getReferenceError(path: string[]): string | undefined
    /** The error for which the file was rejected. The last valid values, or the defaults, remain in effect. */
    readonly error: string | undefined
    /** Changed keys that take effect after a restart. */
    readonly pendingRestart: readonly string[]
  }
  /** The definitions that are loaded and not disabled. */
  readonly plugins: readonly Plugin[]
  status(): PluginStatus[]
  /** Returns the service for `token`, first running the `setup` of its provider and dependencies if necessary. */
  use<T>(token: Service<T>): Promise<T>
  /** Starts every plugin. If a required service fails, stops all plugins and rejects. */
  start(): Promise<void>
  stop(): Promise<void>
}

/** The config file was reloaded, whether or not it is valid. */
export const ConfigChanged = event<void>('kernel.config-changed@1')

/** Called with the function that runs an event's listeners. Storage defers it until the commit, and returns true. */
export const EventEmitting = query<() => void, true>('kernel.event-emitting@1')

/** A running plugin failed, and it and its dependants were stopped. `kernel.status()` has the reasons. */
export const PluginFailed = event<{ name: string }>('kernel.plugin-failed@1')
