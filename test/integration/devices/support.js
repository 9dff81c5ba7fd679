/** Resolves with the status, headers and parsed body of an action's response. */
export async function postAction(service, name, input = {}, token = '', headers = {}) {
  const response = await fetch(`${service.owner().origin}/api/${name}`, {
    method: 'POST',
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body: JSON.stringify(input),
  })
  return { status: response.status, headers: response.headers, body: await response.json() }
}

/** Pairs a device by a code that `creator` makes: the owner by default, or another device. */
export async function pairDevice(service, name, creator = service) {
  const { code } = await creator.act('device.createPairingCode', {})
  const { deviceId, token } = (await postAction(service, 'device.pair', { code, name })).body
  const post = (action, input, headers) => postAction(service, action, input, token, headers)
  return {
    id: deviceId,
    token,
    post,
    act: async (action, input) => (await post(action, input)).body,
    getStatus: async () => (await post('service.status')).status,
  }
}
