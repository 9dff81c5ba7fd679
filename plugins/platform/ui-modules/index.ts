import { readFile } from 'node:fs/promises'
import { BackchannelError, definePlugin, getErrorMessage } from '../../../kernel/index.ts'
import { implement, OwnerActions, OwnerApi, OwnerRoutes, uiModuleActions, UiModules } from '../../contracts/index.ts'
import { UiModuleServer, type ListedModule, type UiModule } from '../../contracts/index.ts'

export default definePlugin({
  name: 'ui-modules',
  provides: UiModuleServer,
  needs: { ownerApi: OwnerApi },
  setup(ctx, { ownerApi }) {
    // `import()` cannot send an Authorization header, so the URL is signed instead.
    const getModuleUrl = ({ name }: UiModule): string => `/modules/${ownerApi.signUrl(`module ${name}`)}.js`
    const toListedModule = (module: UiModule): ListedModule => ({
      name: module.name,
      slot: module.slot,
      title: module.title ?? module.name,
      kind: module.kind,
      url: getModuleUrl(module),
    })

    ctx.add(
      OwnerActions,
      ...implement(uiModuleActions, { 'ui.modules': () => ({ modules: ctx.all(UiModules).map(toListedModule) }) }),
    )
    ctx.add(OwnerRoutes, {
      method: 'GET',
      path: /^\/modules\/(\w+)\.js$/,
      async handle(http, [signature = '']) {
        const module = ctx.all(UiModules).find(({ name }) => ownerApi.authorizeUrl(http, `module ${name}`, signature))
        if (!module) throw new BackchannelError('not_found', 'not_found', 'There is no such module.')
        http.body = await readFile(module.file).catch((error: unknown) => {
          ctx.log.error(`the module "${module.name}" cannot be read: ${getErrorMessage(error)}`)
          throw new BackchannelError('not_found', 'not_found', `The file of "${module.name}" cannot be read.`)
        })
        http.set({ 'Content-Type': 'text/javascript; charset=utf-8', 'Cache-Control': 'no-cache' })
      },
    })
    return {}
  },
})
