import type { IncomingHttpHeaders } from 'node:http'
import { BackchannelError } from '../../../kernel/index.ts'

const LOOPBACK_HOSTNAMES = ['127.0.0.1', 'localhost', '[::1]']

const parseAddress = (address: string): URL | null => URL.parse(address.includes('://') ? address : `http://${address}`)

/**
 * Rejects requests that a web page could have forged: those with an unknown Host (DNS rebinding), and cross-origin
 * requests, including those from another port of localhost.
 */
export function assertTrustedOrigin({ host = '', origin }: IncomingHttpHeaders, allowedHosts: string[]): void {
  const isAllowedHost = (url: URL | null): boolean =>
    !!url &&
    !LOOPBACK_HOSTNAMES.includes(url.hostname) &&
    allowedHosts.some((entry) => parseAddress(entry)?.hostname === url.hostname)

  const hostUrl = /[/@\\?#]/.test(host) ? null : parseAddress(host)
  if (!hostUrl || !(LOOPBACK_HOSTNAMES.includes(hostUrl.hostname) || isAllowedHost(hostUrl))) {
    const message = `The host "${host}" is not allowed. To reach Backchannel under it, add it to allowedHosts.`
    throw new BackchannelError('forbidden', 'host_not_allowed', message)
  }
  if (origin === undefined) return
  const originUrl = URL.parse(origin)
  // A proxy may rewrite Host to the loopback address, so that its hostname appears only in Origin.
  if (originUrl?.host !== hostUrl.host && !isAllowedHost(originUrl)) {
    const message = `Requests from "${origin}" are not allowed. If that is your proxy, add its host to allowedHosts.`
    throw new BackchannelError('forbidden', 'origin_not_allowed', message)
  }
}
