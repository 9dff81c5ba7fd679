import type { Feature } from '../../core/slots/feature.ts'
import ChangesLoader from './ChangesLoader.svelte'

export default {
  role: 'changes@1',
  items: [
    { slot: 'chatHeader', component: ChangesLoader },
    { slot: 'newChatOptions', load: () => import('./WorktreeOption.svelte') },
    { slot: 'deleteChatOptions', load: () => import('./WorktreeRemoval.svelte') },
  ],
} satisfies Feature
