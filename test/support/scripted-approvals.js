import { join } from 'node:path'
import { startBuiltService } from './built.js'
import { createTempDirectory } from './directories.js'

const PLUGIN_SOURCE = `
import { definePlugin, Type } from 'backchannel'
import { Approvals, OwnerActions, Usage, UsageLimits } from 'backchannel/contracts'

export default definePlugin({
  name: 'scripted',
  needs: { approvals: Approvals, usage: Usage, usageLimits: UsageLimits },
  setup(ctx, { approvals, usage, usageLimits }) {
    const responses = []
    const handlers = {
      requestApproval: ({ chatId, request }) =>
        void approvals.requestApproval(chatId, request, ctx.signal).then((response) => responses.push(response ?? 'expired')),
      listResponses: () => ({ responses }),
      recordUsage: ({ chatId, agent, increment }) => usage.recordUsage(chatId, agent, increment),
      recordLimits: ({ agent, limits }) => usage.recordLimits(agent, limits),
      recordLimit: (report) => usageLimits.recordLimit(report),
    }
    for (const [name, run] of Object.entries(handlers))
      ctx.add(OwnerActions, { name: 'scripted.' + name, description: name, input: Type.Object({}), output: Type.Unknown(), run })
  },
})`

/** The built service with one working chat, and a third-party plugin that calls `Approvals` and `Usage` on request. */
export async function startScriptedChat(config) {
  const directory = createTempDirectory({ 'plugin.mjs': PLUGIN_SOURCE })
  const service = await startBuiltService({ plugins: { scripted: join(directory, 'plugin.mjs') }, ...config })
  const chat = await service.openChat('On it.')
  return {
    service,
    chat,
    requestApproval: (request) =>
      chat.act('scripted.requestApproval', { request: { decisions: ['allow', 'deny'], ...request } }),
    listResponses: async () => (await service.act('scripted.listResponses')).responses,
    recordUsage: (agent, increment) => chat.act('scripted.recordUsage', { agent, increment }),
    recordLimits: (agent, limits) => service.act('scripted.recordLimits', { agent, limits }),
  }
}
