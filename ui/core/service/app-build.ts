// A cached or long-open app may be older than the service. It names its build in each action, and reloads if refused.
const RELOADED_BUILD_KEY = 'backchannel:reloaded-build'

/** The entry script's path, whose hash covers every file of the build. The development server has no builds. */
export const appBuild = import.meta.env.PROD
  ? (document.querySelector('script[type=module]')?.getAttribute('src') ?? undefined)
  : undefined

/** Reloads once for each build, so that a proxy that serves a stale page causes no loop. */
export async function reloadOutdatedApp(): Promise<void> {
  if (sessionStorage.getItem(RELOADED_BUILD_KEY) === appBuild) return
  sessionStorage.setItem(RELOADED_BUILD_KEY, appBuild!)
  await globalThis.caches?.delete('shell')
  location.reload()
}
