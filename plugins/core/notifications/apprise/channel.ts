import type { NotificationChannel, NotificationTarget } from '../../../contracts/index.ts'
import type { NotificationsContext } from '../config.ts'
import { PROCESS_TIMEOUT_MS, sendWithApprise } from './process.ts'

/** One target for each distinct URL. The URL is its `id`; its `name` has only the position in `urls` and the scheme. */
export function listUrlTargets(urls: string[]): NotificationTarget[] {
  const trimmedUrls = urls.map((url) => url.trim())
  return [...new Set(trimmedUrls)].map((url) => ({
    id: url,
    name: `URL ${trimmedUrls.indexOf(url) + 1} (${url.split(':')[0]})`,
  }))
}

export const createAppriseChannel = (ctx: NotificationsContext): NotificationChannel => ({
  name: 'apprise',
  // Longer than a failed delivery, which runs a second process to validate the URL.
  timeoutMs: 3 * PROCESS_TIMEOUT_MS,
  listTargets: () => listUrlTargets(ctx.config.urls),
  async send(url, message, signal) {
    const errorMessage = await sendWithApprise(message, { kernel: ctx.kernel, url, signal })
    if (errorMessage) throw new Error(errorMessage)
  },
})
