import { ConfigChanged, definePlugin } from '../../../../kernel/index.ts'
import { Browser, browserActions, Clock, DriverChanged, Drivers, implement } from '../../../contracts/index.ts'
import { OwnerActions, OwnerApi, type BrowserStatus } from '../../../contracts/index.ts'
import { browserCheck, browserCommands } from './commands.ts'
import { BrowserConfig } from './config.ts'
import { createController } from './controller.ts'
import { createDriver } from './driver.ts'
import { createWatchdog } from './watchdog.ts'

export default definePlugin({
  name: 'driver-browser',
  provides: Browser,
  needs: { clock: Clock, ownerApi: OwnerApi },
  config: { at: 'agentChat.automation', schema: BrowserConfig },
  commands: browserCommands,
  checks: [browserCheck],
  setup(ctx, { clock, ownerApi }) {
    const getConfig = (): BrowserConfig => ctx.config
    const controller = createController({
      kernel: ctx.kernel,
      getConfig,
      onChange: publishStatus,
      onDisconnect: () => ensureRunning(),
    })
    const ensureRunning = createWatchdog(controller, clock, ctx)
    let publishedSnapshot = JSON.stringify([controller.getStatus(), controller.getSettings().connectorName])

    function publishStatus(): void {
      const status = controller.getStatus()
      const snapshot = JSON.stringify([status, controller.getSettings().connectorName])
      if (snapshot === publishedSnapshot || ctx.signal.aborted) return
      publishedSnapshot = snapshot
      ownerApi.publish('browser.changed', status)
      ctx.call(DriverChanged)
    }

    const withStatus = (work: () => Promise<unknown>) => (): Promise<BrowserStatus> => work().then(controller.getStatus)

    ctx.add(Drivers, createDriver(controller, clock))
    ctx.add(
      OwnerActions,
      ...implement(browserActions, {
        // CLI commands call this action after a change, so that the service reconnects.
        'browser.status': withStatus(() => controller.ensureRunning().catch(() => {})),
        'browser.install': withStatus(async () => {
          const installPromise = controller.install({ signal: ctx.signal }).then(ensureRunning)
          // Do not wait for a download: `browser.changed` events report its progress.
          await Promise.race([installPromise, new Promise<void>((resolve) => clock.after(2000, resolve))])
        }),
        'browser.start': withStatus(controller.start),
        'browser.stop': withStatus(controller.stop),
        'browser.login': withStatus(controller.login),
        'browser.refreshModels': withStatus(() => controller.callCompanion('refreshModels')),
        'browser.refreshConnector': withStatus(() => controller.callCompanion('refreshConnector')),
        'browser.inspect': () => controller.callCompanion('inspect'),
      }),
    )
    ctx.on(ConfigChanged, publishStatus)
    ctx.onReady(() => ensureRunning())
    ctx.onStop(controller.detach)
    return {}
  },
})
