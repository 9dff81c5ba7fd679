// Each command. browser.js, hook.js and import.js time their own, and sizes.js times `serve` and `stop`.
import { randomBytes } from 'node:crypto'
import { on } from 'node:events'
import { runCommandWithOptions } from './harness.js'

const ARRAY_KEY = 'allowedHosts'
const ARRAY_ITEM = 'backchannel.test'

export function createCommandWorkloads({ service, ids: [, chatId], adoptedId, homeDirectory, env }) {
  const options = { cwd: homeDirectory, extendEnv: false, env: { ...env, BACKCHANNEL_HOME: service.home } }
  const run = (line) => runCommandWithOptions(options, ...line.split(' '))
  const createWorkload = (line) => () => () => run(line)
  const createWorkloadAfter = (before, line) => () => run(before).then(createWorkload(line))

  async function runDemo() {
    const child = run('demo')
    for await (const [output] of on(child.stdout, 'data')) if (output.includes('/chats/')) break
    child.kill('SIGINT')
    await child
  }

  async function prepareRevocation() {
    const { code } = await service.act('device.createPairingCode')
    const { deviceId } = await service.act('device.pair', { code, name: 'Tablet' })
    return () => run(`device revoke ${deviceId}`)
  }

  const commandLines = [
    '--help',
    'status',
    'chat',
    'config get',
    'config validate',
    'config schema',
    'plugin list',
    'browser status',
    'device list',
    'device pair',
    // `connect codex` takes as long as `codex app-server`, which it queries.
    ...['chatgpt', 'claude', 'cursor'].map((client) => `connect ${client}`),
  ]
  return Object.entries({
    ...Object.fromEntries(commandLines.map((line) => [line, createWorkload(line)])),
    send: createWorkload(`send --chat ${chatId} Hello`),
    resume: createWorkload(`resume ${adoptedId}`),
    'device revoke': prepareRevocation,
    'config set': createWorkloadAfter('config unset goals.turnBudget', 'config set goals.turnBudget 50'),
    'config unset': createWorkloadAfter('config set goals.turnBudget 50', 'config unset goals.turnBudget'),
    'config add': createWorkloadAfter(`config unset ${ARRAY_KEY}`, `config add ${ARRAY_KEY} ${ARRAY_ITEM}`),
    'config remove': createWorkloadAfter(`config set ${ARRAY_KEY} ["${ARRAY_ITEM}"]`, `config remove ${ARRAY_KEY} 1`),
    'plugin new': () => () => run(`plugin new p${randomBytes(4).toString('hex')}`),
    'service install': createWorkloadAfter('service uninstall', 'service install'),
    'service uninstall': createWorkloadAfter('service install', 'service uninstall'),
    'demo, up to its link and out again': () => runDemo,
    // Exits 1, because an agent's program is missing.
    doctor: () => () => run('doctor').catch(() => {}),
    restart: () => () => run('restart').then(service.rereadTokens),
    'token rotate': () => () => run('token rotate').then(service.rereadTokens),
  }).map(([name, prepare]) => [`backchannel ${name}`, prepare])
}
