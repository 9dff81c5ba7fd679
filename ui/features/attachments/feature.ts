import type { Feature } from '../../core/slots/feature.ts'
import FilePicker from './FilePicker.svelte'
import UploadList from './UploadList.svelte'

export default {
  role: 'attachments@1',
  items: [
    { slot: 'draft', component: UploadList },
    { slot: 'composerTools', component: FilePicker },
  ],
} satisfies Feature
