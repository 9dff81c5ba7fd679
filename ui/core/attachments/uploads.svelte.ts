import { untrack } from 'svelte'
import type { Attachment } from '../../../plugins/contracts/index.ts'
import { readStored, writeStored } from '../components/local-storage.ts'
import { showToast } from '../components/toasts.svelte.ts'
import { act } from '../service/transport.svelte.ts'

const MAX_FILES_PER_MESSAGE = 20
const MAX_FILE_BYTES = 128 * 1024 * 1024

export type UploadState =
  | { kind: 'sending'; progress: number }
  | { kind: 'failed'; errorMessage: string; canRetry: boolean }
  | { kind: 'done'; attachment: Attachment }

/** Browsers allow six connections per host. At most two uploads run concurrently, so other requests are not blocked. */
const uploadQueues: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()]

function enqueueUpload(task: () => Promise<unknown>): void {
  const queue = uploadQueues.shift()!
  uploadQueues.push(queue.then(task))
}

export class Upload {
  readonly name: string
  state = $state.raw<UploadState>({ kind: 'sending', progress: 0 })
  retry = (): void => {}
  cancel = (): void => {}

  constructor(name: string) {
    this.name = name
  }
}

/** The attachments of a chat's draft. It outlives the component, so an upload continues after navigation. */
export class Uploads {
  private readonly chatId: string
  items = $state.raw<Upload[]>([])

  constructor(chatId: string) {
    this.chatId = chatId
    untrack(() => this.restore(readStored<Attachment[]>(`files:${chatId}`) ?? []))
  }

  get completedAttachments(): Attachment[] {
    return this.items
      .map(({ state }) => state)
      .filter((state) => state.kind === 'done')
      .map(({ attachment }) => attachment)
  }

  restore(attachments: Attachment[]): void {
    const uploads = attachments.map((attachment) =>
      Object.assign(new Upload(attachment.name), { state: { kind: 'done', attachment } }),
    )
    this.#setUploads([...this.items, ...uploads])
  }

  addFiles(files: Iterable<File>, token: string, isPasted = false): void {
    for (const file of files) {
      if (this.items.length === MAX_FILES_PER_MESSAGE)
        return showToast(`A message holds at most ${MAX_FILES_PER_MESSAGE} files. Send the rest in another.`)
      const upload = new Upload(isPasted ? 'Pasted image' : file.name)
      this.#setUploads([...this.items, upload])
      upload.retry = () => this.#startUpload(upload, file, token, isPasted)
      upload.retry()
    }
  }

  remove(upload: Upload): void {
    upload.cancel()
    this.#setUploads(this.items.filter((other) => other !== upload))
    // If the request fails, the service deletes the unsent file within a day.
    if (upload.state.kind === 'done')
      act('attachment.remove', { chatId: this.chatId, id: upload.state.attachment.id }).catch(() => {})
  }

  /** Empties the list without deleting the files. Called after they are sent with a message. */
  clear(): void {
    this.#setUploads([])
  }

  #setUploads(items: Upload[]): void {
    this.items = items
    writeStored(`files:${this.chatId}`, this.completedAttachments.length > 0 ? this.completedAttachments : undefined)
  }

  // XMLHttpRequest, because fetch reports no progress of an upload.
  #startUpload(upload: Upload, file: File, token: string, isPasted: boolean): void {
    const markFailed = (errorMessage: string, canRetry: boolean): unknown =>
      (upload.state = { kind: 'failed', errorMessage, canRetry })
    if (file.size > MAX_FILE_BYTES) return void markFailed('It is over the limit of 128 MiB.', false)
    upload.state = { kind: 'sending', progress: 0 }
    const request = Object.assign(new XMLHttpRequest(), { responseType: 'json' })
    const query = new URLSearchParams({ chatId: this.chatId, name: file.name, ...(isPasted && { pasted: '' }) })
    request.open('POST', `/api/files?${query}`)
    request.setRequestHeader('authorization', `Bearer ${token}`)
    request.upload.onprogress = ({ loaded, total }) =>
      (upload.state = { kind: 'sending', progress: loaded / (total || 1) })
    request.onloadend = () => {
      const { status, response } = request
      if (status === 200) upload.state = { kind: 'done', attachment: response }
      else if (status === 413) markFailed(response?.error?.message ?? 'A proxy refused it as too large.', false)
      else markFailed(response?.error?.message ?? 'The upload was interrupted.', status === 0 || status >= 500)
      this.#setUploads(this.items)
    }
    upload.cancel = () => request.abort()
    enqueueUpload(async () => {
      // Safari fails to send a pasted file that has not been read first.
      const body = isPasted ? await file.arrayBuffer().catch(() => file) : file
      if (!this.items.includes(upload)) return
      request.send(body)
      await new Promise((resolve) => request.addEventListener('loadend', resolve))
    })
  }
}

const uploadsByChatId = new Map<string, Uploads>()

export function getUploads(chatId: string): Uploads {
  if (!uploadsByChatId.has(chatId)) uploadsByChatId.set(chatId, new Uploads(chatId))
  return uploadsByChatId.get(chatId)!
}

addEventListener('beforeunload', (event) => {
  const isSending = [...uploadsByChatId.values()].some(({ items }) =>
    items.some(({ state }) => state.kind === 'sending'),
  )
  if (isSending) event.preventDefault()
})
