import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import type { Chat, OwnerApi, ToolCaller } from '../../contracts/index.ts'
import { declaresApps, isCodingAgent, type HostKind } from './hosts.ts'

export interface WidgetKeys {
  createKey(chatId: string, hostKind: HostKind): string
  /** Throws unless `key` is valid and `caller` may use it. `isRetired` is true after a handoff. */
  verifyKey(key: string, caller: ToolCaller): { chatId: string; isRetired: boolean }
}

const createNotHostError = (): BackchannelError =>
  new BackchannelError(
    'forbidden',
    'not_for_widget',
    'widget_call is available only to the host that shows the widget.',
  )

/**
 * A key is `<chatId>.<generation>.<signature>`. That of an MCP Apps host has the signed suffix `.apps`, and works only
 * in requests that declare the extension. A registered host may not identify itself in a widget's calls.
 */
export function createWidgetKeys(ctx: PluginContext, ownerApi: OwnerApi, chat: Chat): WidgetKeys {
  return {
    createKey(chatId, hostKind) {
      const payload = `${chatId}.${chat.summary(chatId).generation}`
      const suffix = hostKind === 'apps' ? '.apps' : ''
      return `${payload}.${ownerApi.sign(`widget ${payload}${suffix}`)}${suffix}`
    },

    verifyKey(key, caller) {
      if (isCodingAgent(ctx, caller)) throw createNotHostError()
      const [chatId = '', generation, signature = '', hostKind] = key.split('.')
      if (!ownerApi.verifySignature(`widget ${chatId}.${generation}${hostKind ? `.${hostKind}` : ''}`, signature)) {
        const message = 'This widget’s key is not valid. Ask the agent to call chat_open again.'
        throw new BackchannelError('unauthorized', 'invalid_key', message)
      }
      if (hostKind && !declaresApps(caller)) throw createNotHostError()
      return { chatId, isRetired: Number(generation) !== chat.summary(chatId).generation }
    },
  }
}
