// The resources that the suite expects a server to have, as a plugin of the built service.
import { AgentResources } from '../../dist/service/contracts.js'

const createStaticResource = (uri, content) => ({
  uri,
  listing: { name: uri, mimeType: content.mimeType },
  read: async () => content,
})

export default {
  name: 'conformance-resources',
  setup(ctx) {
    ctx.add(
      AgentResources,
      createStaticResource('test://static-text', { mimeType: 'text/plain', text: 'Some text.' }),
      createStaticResource('test://static-binary', { mimeType: 'application/octet-stream', blob: 'AAEC' }),
      { uri: 'test://template/', read: async (uri) => ({ mimeType: 'text/plain', text: `Read from ${uri}.` }) },
    )
  },
}
