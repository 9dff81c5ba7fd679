import { expect, it } from 'vitest'
import { startService } from '../../support/service.js'

it("clears the browser's cache when it rejects a token, and not otherwise", async () => {
  const { origin, token } = (await startService()).owner()
  async function requestStatus(bearerToken) {
    const headers = { authorization: `Bearer ${bearerToken}` }
    const response = await fetch(`${origin}/api/service.status`, { method: 'POST', headers })
    return [response.status, response.headers.get('clear-site-data')]
  }
  expect(await requestStatus('rotated')).toEqual([401, '"cache"'])
  expect(await requestStatus(token)).toEqual([200, null])
})
