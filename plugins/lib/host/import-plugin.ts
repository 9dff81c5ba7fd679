// Resolves and imports a module from the `plugins` config key.
import { createRequire, registerHooks } from 'node:module'
import { dirname, isAbsolute, resolve as resolvePath } from 'node:path'
import { pathToFileURL } from 'node:url'
import { getErrorMessage, findValidationError, type Plugin } from '../../../kernel/index.ts'

let isSelfResolverRegistered = false

/** Resolves `specifier` relative to `configFile`, then to this package, whose siblings are the global packages. */
async function resolvePluginUrl(specifier: string, configFile: string): Promise<string> {
  const { resolve } = await import('import-meta-resolve')
  const isPath = specifier.startsWith('.') || isAbsolute(specifier)
  const parentUrl = pathToFileURL(configFile).href
  const resolveFileUrl = (path: string): string | undefined =>
    tryResolve(() => pathToFileURL(createRequire(parentUrl).resolve(path)).href)
  const url = isPath
    ? (resolveFileUrl(specifier) ?? resolveFileUrl(`${specifier}/index.ts`))
    : (tryResolve(() => resolve(specifier, parentUrl)) ?? tryResolve(() => resolve(specifier, import.meta.url)))
  if (!url && isPath)
    throw new Error(
      `cannot find "${specifier}": there is no module at ${resolvePath(dirname(configFile), specifier)}; correct the path`,
    )
  if (!url) {
    throw new Error(
      `cannot find "${specifier}" from ${configFile}; a path starts with "../../../kernel/", a package must be installed`,
    )
  }
  if (!tryResolve(() => resolve('backchannel', url))) registerSelfResolver((name) => resolve(name, import.meta.url))
  return url
}

function tryResolve(resolveUrl: () => string): string | undefined {
  try {
    return resolveUrl()
  } catch {
    return undefined
  }
}

/** Resolves `backchannel` to this package for plugins without a copy. Registered on demand: it slows every import. */
function registerSelfResolver(resolveOwnUrl: (specifier: string) => string): void {
  if (isSelfResolverRegistered) return
  isSelfResolverRegistered = true
  registerHooks({
    resolve: (specifier, context, next) =>
      /^backchannel($|\/)/.test(specifier)
        ? { url: resolveOwnUrl(specifier), shortCircuit: true }
        : next(specifier, context),
  })
}

const isToken = (value: unknown): boolean => typeof Object(value).id === 'string'

export async function importPlugin(name: string, specifier: string, configFile: string): Promise<Plugin> {
  const url = await resolvePluginUrl(specifier, configFile)
  const { default: exported } = (await import(url).catch((error: unknown) => {
    throw new Error(
      `${specifier} threw during import (${getErrorMessage(error)}); fix it, or remove it from "plugins"`,
      { cause: error },
    )
  })) as { default?: Plugin & { default?: Plugin } }
  // TypeScript that is compiled to CommonJS exports the plugin as `default.default`.
  const plugin = exported?.default ?? exported
  if (typeof plugin?.name !== 'string' || typeof plugin !== 'object') {
    throw new Error(`${specifier} must have a default export created with definePlugin`)
  }
  if (plugin.name !== name) throw new Error(`${specifier} defines "${plugin.name}"; list it under that name`)
  for (const [key, token] of Object.entries(plugin.needs ?? {})) {
    if (!isToken(token)) throw new Error(`needs.${key} must be a service token, such as one from backchannel/contracts`)
  }
  if (!isToken(plugin.provides) && !Object.values(plugin.provides ?? {}).every(isToken))
    throw new Error('provides must be a service token, or a record of service tokens')
  // A schema that does not compile must fail its own plugin, not the merged schema.
  if (plugin.config) findValidationError(plugin.config.schema, {})
  return plugin
}
