import type { UiHost } from '../../../plugins/contracts/index.ts'

interface ModuleExports {
  mount(element: HTMLElement, host: UiHost): unknown
}

/** The modules that have loaded, by URL. Unlike `import()`, it lets a module mount synchronously. */
export const importedModules = new Map<string, ModuleExports>()

export async function importModule(url: string): Promise<ModuleExports> {
  const moduleExports: ModuleExports = await import(/* @vite-ignore */ url)
  if (typeof moduleExports.mount !== 'function') throw new Error('it exports no mount function')
  importedModules.set(url, moduleExports)
  return moduleExports
}
