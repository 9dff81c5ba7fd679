import { collection, service, Type, findInvalidField, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'
import { UiSlot } from './ui-slots.ts'

/** An ES module for the owner app. It exports `mount(element, host)`, which may return a cleanup function. */
export interface UiModule {
  /** Unique. A `page` is at `/plugins/<name>`. */
  name: string
  slot: UiSlot
  /** Such as `new URL('./ui.js', import.meta.url)`. Only this file is served, so bundle its imports. */
  file: URL
  /** The title of a page or dialog, or of the Settings page on which the module appears. Defaults to `name`. */
  title?: string
  /** The `kind` of the transcript entries that the module draws. Required in the `entry` slot. In `queueEntry` and `inboxItem`, that of the entries or items. */
  kind?: string
}

/** Modules that the owner app loads into its slots. */
export const UiModules = collection<UiModule>('ui.modules@1', 'name', validateUiModule)

function validateUiModule(module: UiModule): string | undefined {
  const fieldError = findInvalidField(module, { name: 'string' })
  if (fieldError) return fieldError
  if (!UiSlot.enum.includes(module.slot)) return `slot must be one of ${UiSlot.enum.join(', ')}`
  if (module.slot === 'entry' && (typeof module.kind !== 'string' || !module.kind))
    return 'kind must be a non-empty string in the entry slot'
  if (!(module.file instanceof URL)) return "file must be a URL, such as new URL('./ui.js', import.meta.url)"
  const sourceName = findUncompiledSource(module.file)?.pathname.split('/').at(-1)
  if (!sourceName) return undefined
  return `file must be JavaScript, because the browser loads it uncompiled; compile ${sourceName} and pass the URL of the output`
}

/** Returns `file` if it needs a compiler, or `ui.ts` if `file` is a `ui.js` that has not been built from it. */
function findUncompiledSource(file: URL): URL | undefined {
  if (/\.([cm]?ts|[jt]sx|svelte|vue)$/i.test(file.pathname)) return file
  // Not a static import, because the owner app bundles the contracts too.
  const { existsSync } = process.getBuiltinModule('node:fs')
  const typeScriptFile = new URL(file.href.replace(/\.(m?)js$/, '.$1ts'))
  return !existsSync(file) && existsSync(typeScriptFile) ? typeScriptFile : undefined
}

/** Provides only its action and serves the module files. */
export const UiModuleServer = service<object>('ui-modules@1')

const ListedModule = Type.Object({
  name: Type.String(),
  slot: UiSlot,
  title: Type.String(),
  kind: Type.Optional(Type.String()),
  url: Type.String(),
})
export type ListedModule = Static<typeof ListedModule>

export const uiModuleActions = {
  'ui.modules': action(
    "Lists the plugins' UI modules for the owner app.",
    {},
    Type.Object({ modules: Type.Array(ListedModule) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof uiModuleActions> {}
}
