import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { BackchannelError, getErrorMessage } from '../../../../kernel/index.ts'
import {
  defineCheck,
  defineCommand,
  type BrowserStatus,
  type CommandContext,
  type Finding,
} from '../../../contracts/index.ts'
import type { BrowserConfig } from './config.ts'
import { createController, type CompanionController } from './controller.ts'
import { findChromium, getBrowserDirectory } from './installation.ts'
import { createBrowserError, resolvePlaywrightDirectory, runCompanion } from './processes.ts'

const MAX_SAVED_PAGE_MIB = 64
const CONNECTOR_NAME_HINT = 'Name the connector: `backchannel config set agentChat.automation.connectorName NAME`.'
const FINISH_SIGN_IN_HINT =
  'When you have signed in, quit that browser or run `backchannel browser start`. Wakes wait until then.'
const SESSION_LABELS = { unknown: 'not checked yet', signed_in: 'signed in', signed_out: 'signed out' }

function createCliController({ kernel }: CommandContext, onChange?: () => void): CompanionController {
  const config = (kernel.config.saved as { agentChat: { automation: BrowserConfig } }).agentChat.automation
  return createController({ kernel, getConfig: () => config, onChange })
}

/** Runs `work` in the CLI process, then makes the service, if it is running, refresh its status. */
async function applyChange(cli: CommandContext, work: () => Promise<unknown>): Promise<void> {
  // With an invalid config file, the defaults could select a different executable or origin.
  if (cli.kernel.config.error) throw new BackchannelError('invalid', 'invalid_config', cli.kernel.config.error)
  await work().finally(() => cli.act('browser.status', {}).catch(() => {}))
}

function formatStatus(status: BrowserStatus, controller: CompanionController): string {
  const { text, pid, session, problem, notice, rateLimitedUntil, needsRestart, state } = status
  return [
    state === 'starting' ? 'The browser companion is not running. It starts with Backchannel.' : text,
    pid && `Process ${pid}; ChatGPT: ${SESSION_LABELS[session]}.`,
    status.isSigningIn && `The sign-in window is open. ${FINISH_SIGN_IN_HINT}`,
    problem,
    notice,
    rateLimitedUntil && `Rate-limited until ${new Date(rateLimitedUntil).toLocaleTimeString()}.`,
    needsRestart && 'Stop and start it to apply an update or changed settings.',
    state !== 'not_installed' && !controller.getSettings().connectorName && CONNECTOR_NAME_HINT,
  ]
    .filter(Boolean)
    .join('\n')
}

async function installBrowser(cli: CommandContext): Promise<void> {
  const { default: progress } = await import('cli-progress')
  const format = 'Downloading Chromium {bar} {percentage}%'
  const bar = new progress.SingleBar({ format, noTTYOutput: true }, progress.Presets.shades_classic)
  const controller = createCliController(cli, () => {
    const { percent } = controller.getStatus()
    if (percent !== undefined && !bar.isActive) bar.start(100, 0)
    if (percent) bar.update(percent)
  })
  await applyChange(cli, () => controller.install({ forceDownload: !!cli.options.download }).finally(() => bar.stop()))
  cli.print(
    `The browser is ${controller.getSettings().launch.executable}, with a dedicated profile in ${getBrowserDirectory(cli.kernel.home)}.`,
  )
  cli.print('Next, sign in with `backchannel browser login`. An existing sign-in is preserved.')
}

async function inspectFile(cli: CommandContext, file: string): Promise<unknown> {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile()) throw new BackchannelError('not_found', 'no_such_file', `${file}: no such file`)
  if (stats.size > MAX_SAVED_PAGE_MIB * 2 ** 20) {
    throw new BackchannelError(
      'too_large',
      'file_too_large',
      `${file}: a saved page must not exceed ${MAX_SAVED_PAGE_MIB} MiB`,
    )
  }
  const settings = createCliController(cli).getSettings()
  settings.launch.executable ||= (await findChromium(undefined)) ?? ''
  if (!settings.launch.executable)
    throw createBrowserError('Reading a saved page needs Chromium. Run `backchannel browser install`.')
  return runCompanion(getBrowserDirectory(cli.kernel.home), { name: 'inspect', file, settings }, cli.kernel)
}

export const browserCommands = [
  defineCommand({
    usage: 'browser install',
    description: 'Set up the browser that wakes ChatGPT, with a Chromium of this computer or a download',
    options: { '--download': "download Playwright's Chromium even if another is installed" },
    run: installBrowser,
  }),
  defineCommand({
    usage: 'browser login',
    description: 'Open ChatGPT in that browser with no automation attached, for you to sign in',
    async run(cli) {
      const controller = createCliController(cli)
      await applyChange(cli, controller.login)
      const { session, isSigningIn } = controller.getStatus()
      if (session === 'signed_in') return cli.print('The browser is signed in to ChatGPT.')
      cli.print('Sign in to ChatGPT in the window that has opened.')
      if (isSigningIn) cli.print(FINISH_SIGN_IN_HINT)
    },
  }),
  defineCommand({
    usage: 'browser status',
    description: 'Show whether the browser is running and signed in',
    options: { '--json': 'print JSON' },
    async run(cli) {
      const controller = createCliController(cli)
      await controller.attach()
      cli.print(
        cli.options.json
          ? JSON.stringify(controller.getStatus(), null, 2)
          : formatStatus(controller.getStatus(), controller),
      )
    },
  }),
  defineCommand({
    usage: 'browser start',
    description: 'Start the browser, and keep it running',
    async run(cli) {
      const controller = createCliController(cli)
      await applyChange(cli, controller.start)
      cli.print(formatStatus(controller.getStatus(), controller))
    },
  }),
  defineCommand({
    usage: 'browser stop',
    description: 'Stop the browser until it is started again',
    async run(cli) {
      const controller = createCliController(cli)
      await controller.stop().finally(() => cli.act('browser.status', {}).catch(() => {}))
      cli.print(controller.getStatus().text)
    },
  }),
  defineCommand({
    usage: 'browser inspect [file]',
    description: 'Print what is recognised on the open page, or on a saved one',
    async run(cli) {
      const [file] = cli.args
      const controller = createCliController(cli)
      const report = file
        ? inspectFile(cli, resolve(file))
        : controller.attach().then(() => controller.callCompanion('inspect'))
      cli.print(JSON.stringify(await report, null, 2))
    },
  }),
]

export const browserCheck = defineCheck({
  name: 'browser',
  async run(cli): Promise<Finding[]> {
    const controller = createCliController(cli)
    await controller.attach()
    const { state, text, session, isSigningIn, problem, needsRestart } = controller.getStatus()
    const { launch, connectorName } = controller.getSettings()
    controller.detach()
    if (state === 'not_installed') return [{ state: 'ok', text: 'Not installed; it is needed only to wake ChatGPT.' }]
    const reinstallHint = 'Run `backchannel browser install`.'
    const restartHint = 'Run `backchannel browser stop`, then `backchannel browser start`.'
    const startAfterExitHint = 'Once it has exited, run `backchannel browser start`.'
    try {
      resolvePlaywrightDirectory()
      if (!existsSync(launch.executable)) await findChromium(launch.executable)
    } catch (error) {
      return [{ state: 'problem', text: getErrorMessage(error), remedy: reinstallHint }]
    }
    const findings: (Finding | false | undefined | '')[] = [
      state === 'failed' && {
        state: 'problem',
        text,
        remedy: controller.isUnresponsive() ? startAfterExitHint : restartHint,
      },
      state === 'stopped' && {
        state: 'warning',
        text: 'The browser is stopped.',
        remedy: 'Run `backchannel browser start`.',
      },
      isSigningIn && { state: 'warning', text: 'The sign-in window is open.', remedy: FINISH_SIGN_IN_HINT },
      !connectorName && { state: 'warning', text: 'The connector has no name.', remedy: CONNECTOR_NAME_HINT },
      session === 'signed_out' && {
        state: 'warning',
        text: 'Signed out of ChatGPT.',
        remedy: 'Run `backchannel browser login`.',
      },
      session !== 'signed_out' && problem && { state: 'warning', text: problem, remedy: 'Check the browser window.' },
      needsRestart && { state: 'warning', text: 'It runs an older version or older settings.', remedy: restartHint },
    ]
    const applicableFindings = findings.filter((finding) => !!finding)
    return applicableFindings.length > 0
      ? applicableFindings
      : [{ state: 'ok', text: `Installed, using ${launch.executable}.` }]
  },
})
