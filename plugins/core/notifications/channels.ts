// Calls the channels that plugins contribute, so that one's exception or hang affects no other.
import { hash } from 'node:crypto'
import { aborted } from 'node:util'
import { getErrorMessage, type PluginContext } from '../../../kernel/index.ts'
import { NotificationChannels, type NotificationChannel, type NotificationMessage } from '../../contracts/index.ts'

const DEFAULT_TIMEOUT_MS = 30_000

export interface Target {
  /** `<channel name>:<digest of the target's id>`. Identifies the target in the database. */
  key: string
  name: string
  /** Resolves to an error message, or to `undefined` on success. Rejects only if `stopSignal` aborts. */
  send(message: NotificationMessage, stopSignal: AbortSignal): Promise<string | undefined>
}

async function sendWithTimeout(
  channel: NotificationChannel,
  targetId: string,
  message: NotificationMessage,
  stopSignal: AbortSignal,
): Promise<string | undefined> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = channel
  try {
    const signal = AbortSignal.any([stopSignal, AbortSignal.timeout(timeoutMs)])
    const abortPromise = aborted(signal, signal).then(() => signal.throwIfAborted())
    await Promise.race([abortPromise, Promise.try(() => channel.send(targetId, message, signal))])
    return undefined
  } catch (error) {
    stopSignal.throwIfAborted()
    if (error instanceof DOMException && error.name === 'TimeoutError')
      return `The request timed out after ${timeoutMs / 1000} seconds.`
    return getErrorMessage(error) || 'The channel failed without an error message.'
  }
}

/** Returns one target per distinct id, or `undefined` if `channel.listTargets` throws. */
function listChannelTargets(ctx: PluginContext, channel: NotificationChannel): Target[] | undefined {
  try {
    const namesById = new Map<string, string>()
    for (const { id, name } of channel.listTargets()) namesById.getOrInsert(id, name)
    return [...namesById].map(([id, name]) => ({
      key: `${channel.name}:${hash('sha256', id, 'base64url')}`,
      name,
      send: (message, stopSignal) => sendWithTimeout(channel, id, message, stopSignal),
    }))
  } catch (err) {
    ctx.log.error({ err }, `listTargets of the notification channel "${channel.name}" failed`)
    return undefined
  }
}

export const listTargets = (ctx: PluginContext): Target[] =>
  ctx.all(NotificationChannels).flatMap((channel) => listChannelTargets(ctx, channel) ?? [])

/**
 * Returns `undefined` if the channel no longer lists the target. While the channel itself is unavailable, returns a
 * target that always fails, so that its deliveries are retried.
 */
export function findTarget(ctx: PluginContext, key: string): Target | undefined {
  const channelName = key.slice(0, key.lastIndexOf(':'))
  const channel = ctx.find(NotificationChannels, channelName)
  const targets = channel && listChannelTargets(ctx, channel)
  if (targets) return targets.find((target) => target.key === key)
  return { key, name: channelName, send: () => Promise.resolve('The channel is not available.') }
}
