// Times actions with a device's token against the owner token. A device adds a lookup and a rewrite of the response.
import { readEndpointFile } from '../../plugins/lib/endpoint-file.ts'
import { createDataDirectory, measureInterleaved, postJson, startService } from './harness.js'

export async function timeDevices(roundCount = 200) {
  const service = await startService(createDataDirectory())
  const owner = readEndpointFile(service.home, 'owner')
  const { code } = await service.act('device.createPairingCode')
  const { token } = await service.act('device.pair', { code, name: 'Phone' })
  const { chatId } = await service.call('devices', 'chat_open')
  for (let index = 0; index < 50; index++) {
    await service.call('devices', 'chat_write', { message: `${index} ${'text '.repeat(400)}` })
  }

  const results = {}
  for (const [name, input] of Object.entries({ 'chat.list': {}, 'chat.view': { chatId } })) {
    const workloads = [owner, { ...owner, token }].map(
      (endpoint) => () => () => postJson(endpoint, `/api/${name}`, input),
    )
    const [ownerMs, deviceMs] = await measureInterleaved(roundCount, workloads)
    results[name] = { 'owner token': ownerMs, 'device token': deviceMs }
  }
  await service.stop()
  return results
}
