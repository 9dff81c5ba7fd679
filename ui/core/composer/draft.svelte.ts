import { untrack } from 'svelte'
import type { SendMode } from '../../../plugins/contracts/index.ts'
import { onStoredChange, readStored, writeStored } from '../components/local-storage.ts'
import type { DraftContext } from './modes.ts'

export interface DraftIntent {
  context?: DraftContext
  /** The owner's explicit choice, for this one message. */
  chosenMode?: SendMode
  /** The reason that an unsent message was restored to the composer. */
  notice?: string
}

const NOT_AN_ANSWER: DraftContext = { replyToSeq: null, defaultMode: 'queue' }

/** One chat's unsent text and its intent, persisted across navigation and reloads. */
export class Draft {
  #text = $state('')
  #intent = $state.raw<DraftIntent>({})
  readonly #textKey: string
  readonly #intentKey: string

  constructor(chatId: string) {
    this.#textKey = `draft:${chatId}`
    this.#intentKey = `draft-intent:${chatId}`
    this.#loadFromStorage()
    // Another tab may have sent or edited the draft.
    onStoredChange((key) => {
      if (key === this.#textKey || key === this.#intentKey) this.#loadFromStorage()
    })
  }

  #loadFromStorage(): void {
    const text = readStored<string>(this.#textKey) ?? ''
    this.#text = text
    this.#intent = readStored(this.#intentKey) ?? (text ? { context: NOT_AN_ANSWER } : {})
  }

  get text(): string {
    return this.#text
  }

  set text(text: string) {
    this.#text = text
    writeStored(this.#textKey, text || undefined)
  }

  get intent(): DraftIntent {
    return this.#intent
  }

  set intent(intent: DraftIntent) {
    this.#intent = intent
    writeStored(this.#intentKey, intent.context || intent.chosenMode ? intent : undefined)
  }

  /** Appends `text` to the draft, and marks the draft as not being an answer to any open question. */
  appendText(text: string, notice?: string): void {
    this.text = this.text ? `${this.text}\n\n${text}` : text
    this.intent = { context: NOT_AN_ANSWER, notice }
  }

  clear(): void {
    this.text = ''
    this.intent = {}
  }
}

const draftsByChatId = new Map<string, Draft>()

export function getDraft(chatId: string): Draft {
  if (!draftsByChatId.has(chatId))
    draftsByChatId.set(
      chatId,
      untrack(() => new Draft(chatId)),
    )
  return draftsByChatId.get(chatId)!
}
