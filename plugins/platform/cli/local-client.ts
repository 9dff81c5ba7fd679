import { BackchannelError, type PluginContext, type Service } from '../../../kernel/index.ts'
import { UploadHandlers, type OwnerConnection } from '../../contracts/index.ts'
import { createActionClient } from '../../lib/action-client.ts'

function throwPluginDisabled(featureName: string): never {
  throw new BackchannelError('not_found', 'unknown_action', `The plugin that provides ${featureName} is disabled.`)
}

/**
 * Runs owner actions in this process. Plugins are set up, but `onReady` never fires, so none accepts external requests.
 */
export async function createLocalClient(ctx: PluginContext, services: Service<unknown>[]): Promise<OwnerConnection> {
  for (const service of services) await ctx.kernel.use(service)
  return {
    act: createActionClient(ctx, { kind: 'cli' }),
    upload: async (file) => (ctx.all(UploadHandlers)[0] ?? throwPluginDisabled('files'))(file),
  }
}
