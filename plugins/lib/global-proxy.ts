import type { Agent } from 'node:http'
import { exemptLoopback, type Environment } from './child-environment.ts'
import { http } from './node-http.ts'

const LOOPBACK_HOSTNAME = /^(127(\.\d+){3}|0\.0\.0\.0|.+\.localhost)$/

/**
 * If Node sends `fetch` and `node:http` through a proxy (NODE_USE_ENV_PROXY), exempts loopback for the whole process.
 * `fetch` takes no address ranges, so pass the `hostname` of a URL that may be an unusual loopback address.
 */
export function exemptLoopbackFromGlobalProxy(hostname = ''): void {
  const { proxyEnv } = (http.globalAgent as Agent & { options: { proxyEnv?: Environment } }).options
  if (!proxyEnv) return
  const exemptedVariables = exemptLoopback(proxyEnv, LOOPBACK_HOSTNAME.test(hostname) ? [hostname] : [])
  if (exemptedVariables.no_proxy !== proxyEnv.no_proxy) http.setGlobalProxyFromEnv(exemptedVariables)
}
