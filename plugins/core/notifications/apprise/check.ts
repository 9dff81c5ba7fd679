import type { Kernel } from '../../../../kernel/index.ts'
import { defineCheck, type Finding, type NotificationTarget } from '../../../contracts/index.ts'
import { listUrlTargets } from './channel.ts'
import { validateAppriseUrl } from './process.ts'

const URLS_CONFIG_KEY = 'agentChat.notifications.urls'

async function checkTarget(kernel: Kernel, { name, id: url }: NotificationTarget): Promise<Finding> {
  const result = await validateAppriseUrl({ kernel, url })
  if (!result.failed) return { state: 'ok', text: `Apprise understands ${name}.` }
  if (result.exitCode === undefined) {
    return {
      state: 'warning',
      text: `Apprise did not finish checking ${name}.`,
      remedy: 'See whether `apprise --version` runs.',
    }
  }
  const hint = `Correct it in ${URLS_CONFIG_KEY}. \`apprise --details\` lists the forms that it takes.`
  return { state: 'problem', text: `Apprise does not understand ${name}.`, remedy: hint }
}

export const appriseCheck = defineCheck({
  name: 'apprise',
  async run({ kernel }) {
    const { config } = kernel
    // If the config file is invalid the URLs are unknown; the config check reports that error.
    if (config.error) return []
    const { urls } = (config.saved as { agentChat: { notifications: { urls: string[] } } }).agentChat.notifications
    if (urls.length === 0) return [{ state: 'ok', text: `Apprise alerts are off: ${URLS_CONFIG_KEY} is empty.` }]
    const { default: which } = await import('which')
    if (await which('apprise', { nothrow: true }))
      return Promise.all(listUrlTargets(urls).map((target) => checkTarget(kernel, target)))
    const hint = 'Install it with `pipx install apprise`, `apt install apprise` or `brew install apprise`.'
    return [{ state: 'problem', text: 'Alerts cannot be sent: the apprise command is not on the PATH.', remedy: hint }]
  },
})
