import { service, Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

/** One item of a secret array of strings, without its value. */
export const SettingItem = Type.Object({
  /** Stable when other items are added or removed. */
  id: Type.String(),
  /** The URL scheme, if the item is a URL. */
  scheme: Type.Optional(Type.String()),
  /** The item contains an `${env:…}` or `${file:…}` reference. */
  isFileOnly: Type.Boolean(),
})
export type SettingItem = Static<typeof SettingItem>

export const Setting = Type.Object({
  /** Its dotted path in the config file. */
  key: Type.String(),
  /** The `title` of its plugin's schema, or else that plugin's name. */
  page: Type.String(),
  schema: Type.Record(Type.String(), Type.Unknown()),
  /** Omitted for a key that is `secret` or `fileOnly`. */
  value: Type.Optional(Type.Unknown()),
  /** Present for a secret array of strings, which is edited with `settings.addItems` and `settings.removeItem`. */
  items: Type.Optional(Type.Array(SettingItem)),
  /** Whether it differs from its default. */
  isChanged: Type.Boolean(),
  isSecret: Type.Boolean(),
  isFileOnly: Type.Boolean(),
})
export type Setting = Static<typeof Setting>

const Listing = Type.Object({ settings: Type.Array(Setting) })

/** Provides only actions. The owner app enables its settings feature if any plugin provides this service. */
export const Settings = service<object>('settings@1')

export const settingsActions = {
  'settings.get': action('Lists the config keys of every loaded plugin.', {}, Listing),
  'settings.set': action(
    'Saves one key to the config file. If `value` is omitted, the key is reset to its default.',
    { key: Type.String(), value: Type.Optional(Type.Unknown()) },
    Listing,
  ),
  'settings.addItems': action(
    'Appends values to a secret array, keeping its other items. Duplicates are skipped.',
    { key: Type.String(), values: Type.Array(Type.String(), { minItems: 1, maxItems: 100 }) },
    Listing,
  ),
  'settings.removeItem': action(
    'Removes one item from a secret array. Idempotent.',
    { key: Type.String(), id: Type.String() },
    Listing,
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof settingsActions> {}
}
