// The built command, run as a subprocess.
import { join } from 'node:path'
import { execaNode } from 'execa'
import { expect, onTestFinished } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { createServiceClients } from './clients.js'
import { killAndWait } from './processes.js'
import { withFreePorts, createTempDirectory, writeTestFile } from './directories.js'

export const runBackchannel = (home, ...args) => spawnCommand(home, args)

/** With `env`, the command gets no other variable. */
export function spawnCommand(home, args, env) {
  const command = join(packageRoot, 'dist/service/main.js')
  const child = execaNode(command, args, {
    env: { ...env, BACKCHANNEL_HOME: home },
    extendEnv: !env,
    reject: false,
    ipc: false,
    nodeOptions: [],
  })
  child.printed = ''
  child.stdout.on('data', (text) => (child.printed += text))
  onTestFinished(() => killAndWait(child, 'SIGKILL'))
  return child
}

/** Runs `serve`. After a restart it has the same ports, so that browsers and agents find it again. */
export async function startBuiltService(config = {}, env) {
  const home = createTempDirectory({ 'config.json': withFreePorts(config) })
  let child
  const service = {
    ...createServiceClients(home),
    printed: () => child.printed,
    async start() {
      child = spawnCommand(home, ['serve'], env)
      // A clean stop, since the service may have child processes to terminate.
      onTestFinished(() => killAndWait(child))
      await expect.poll(() => child.printed).toContain('/mcp')
    },
    async stop(signal = 'SIGTERM') {
      const agentChat = { ...config.agentChat, port: service.owner().port }
      child.kill(signal)
      const result = await child
      writeTestFile(home, 'config.json', { ...config, port: service.agent().port, agentChat })
      return result
    },
  }
  await service.start()
  return service
}
