import { definePlugin } from '../../kernel/index.ts'
import { NotificationChannels } from '../../plugins/contracts/index.ts'

/**
 * A notification channel with its `plugin`. Set `targetIds` to change the targets, and `beforeSend(targetId, signal)`
 * to reject or delay a delivery.
 */
export function createRecordingChannel(name, overrides) {
  const recorder = { targetIds: ['phone'], sentMessages: [], async beforeSend() {} }
  const channel = {
    name,
    listTargets: () => recorder.targetIds.map((id, index) => ({ id, name: `${name} ${index + 1}` })),
    async send(targetId, message, signal) {
      await recorder.beforeSend(targetId, signal)
      recorder.sentMessages.push({ targetId, ...message })
    },
    ...overrides,
  }
  recorder.plugin = definePlugin({
    name,
    setup: (ctx) => void (recorder.remove = ctx.add(NotificationChannels, channel)),
  })
  return recorder
}
