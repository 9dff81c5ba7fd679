import { cpSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { execaNode } from 'execa'
import { expect, it, onTestFinished } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { packageRoot } from '../../plugins/lib/package.ts'
import { createServiceClients } from '../support/clients.js'
import { createTempDirectory, withFreePorts, writeTestFile } from '../support/directories.js'
import { killAndWait } from '../support/processes.js'

it('reports a newer installed version, and still imports its own code after its bundle is deleted', async () => {
  const installation = createTempDirectory()
  const bundleDirectory = join(installation, 'dist/service')
  cpSync(join(packageRoot, 'dist/service'), bundleDirectory, {
    recursive: true,
    filter: (path) => !path.endsWith('.map'),
  })
  cpSync(join(packageRoot, 'package.json'), join(installation, 'package.json'))
  symlinkSync(join(packageRoot, 'node_modules'), join(installation, 'node_modules'))
  const home = createTempDirectory({ 'config.json': withFreePorts({}) })
  const options = { env: { BACKCHANNEL_HOME: home }, reject: false, ipc: false, nodeOptions: [] }
  const child = execaNode(join(bundleDirectory, 'main.js'), ['serve'], options)
  onTestFinished(() => killAndWait(child))
  let output = ''
  child.stdout.on('data', (text) => (output += text))
  await expect.poll(() => output).toContain('/mcp')

  writeTestFile(installation, 'package.json', { ...manifest, version: '99.0.0' })
  const status = await execaNode(join(bundleDirectory, 'main.js'), ['status'], options)
  expect(status.stdout).toContain('Version 99.0.0 is installed')

  rmSync(bundleDirectory, { recursive: true })
  const service = createServiceClients(home)
  expect(await service.act('push.getPublicKey')).toEqual({ publicKey: expect.any(String) })
  expect(await (await service.openChat('On it.')).texts()).toEqual(['On it.'])
})
