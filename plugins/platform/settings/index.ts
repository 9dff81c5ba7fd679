import { BackchannelError, definePlugin, type Kernel } from '../../../kernel/index.ts'
import { hasReference } from '../../lib/config/references.ts'
import { implement, OwnerActions, OwnerApi, Settings, settingsActions, type Setting } from '../../contracts/index.ts'
import { configCommands } from './commands.ts'
import { getWrittenItems, isFileOnlyKey, isSecretList, listSettings } from './keys.ts'

type ConfigKey = Kernel['config']['keys'][number]

export default definePlugin({
  name: 'settings',
  provides: Settings,
  needs: { ownerApi: OwnerApi },
  commands: configCommands,
  setup(ctx, { ownerApi }) {
    const { kernel } = ctx
    const { config } = kernel
    const getItemId = (value: string): string => ownerApi.sign(`setting-item:${value}`)
    const getListing = (): { settings: Setting[] } => ({ settings: listSettings(kernel, getItemId) })
    const createFileOnlyError = (subject: string): BackchannelError =>
      new BackchannelError('forbidden', 'file_only', `${subject} only in ${config.file}.`)

    /** `key` must match a declared key exactly: a parent object could contain a key that is `fileOnly`. */
    function getDeclaredKey(key: string): ConfigKey {
      const declaredKey = config.keys.find(({ path }) => path.join('.') === key)
      if (!declaredKey) throw new BackchannelError('not_found', 'unknown_setting', `There is no setting ${key}.`)
      return declaredKey
    }

    function getSecretListPath(key: string): string[] {
      const { path, schema } = getDeclaredKey(key)
      if (isSecretList(schema)) return path
      throw new BackchannelError('invalid', 'invalid_input', `key: ${key} is not an editable secret array of strings`)
    }

    ctx.add(
      OwnerActions,
      ...implement(settingsActions, {
        'settings.get': getListing,
        'settings.set'({ key, value }) {
          const { path, schema } = getDeclaredKey(key)
          if (hasReference(value)) throw createFileOnlyError(`${key} can be given a reference`)
          if (isFileOnlyKey(config, path, schema)) throw createFileOnlyError(`${key} can be changed`)
          config.save(path, value)
          return getListing()
        },
        'settings.addItems'({ key, values }) {
          const path = getSecretListPath(key)
          if (hasReference(values)) throw createFileOnlyError(`${key} can be given a reference`)
          config.editList(path, { add: values })
          return getListing()
        },
        'settings.removeItem'({ key, id }) {
          const path = getSecretListPath(key)
          const value = getWrittenItems(config, path).find((item) => getItemId(item) === id)
          if (hasReference(value)) throw createFileOnlyError(`A reference in ${key} can be removed`)
          if (value !== undefined) config.editList(path, { remove: value })
          return getListing()
        },
      }),
    )
    return {}
  },
})
