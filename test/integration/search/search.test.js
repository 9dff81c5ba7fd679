import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { countParts, getPartText } from '../../../plugins/features/search/parts.ts'
import { tokenizeText } from '../../../plugins/features/search/tokenizer.ts'
import { startService, startWorkingChat } from '../../support/service.js'

const getMarkedTexts = ({ snippet, marks }) => marks.map((range) => snippet.slice(...range))

it.each([
  ['请修复db连接问题', '连接', ['连接']],
  ['请修复db连接问题', 'db', ['db']],
  ['データベースに接続', 'ﾃﾞｰﾀ', ['データ']],
  ['데이터베이스를 고쳐', '베이스', ['베이스']],
  ['แก้ไขการเชื่อมต่อ', 'เชื่อม', ['เชื่อม']],
  ['Исправь ПОДКЛЮЧЕНИЕ', 'подключ', ['ПОДКЛЮЧЕНИЕ']],
  ['أَصْلِح الاتصال', 'أصلح', ['أَصْلِح']],
  ['कनेक्शन ठीक करो', 'ठीक', ['ठीक']],
  ['Straße zum Café', 'cafe strasse', ['Straße', 'Café']],
  ['run my-app_v1.2 — now', 'my-app_v1.2', ['my-app_v1.2']],
  ['this AND NOT that', 'NOT "that* AND(', ['AND', 'NOT', 'that']],
  ['Łódź ışık', 'lodz IŞIK', ['Łódź', 'ışık']],
  ['shipped 🎉', '🎉', ['🎉']],
  [`${'padding '.repeat(500)}needle`, 'need', ['needle']],
])('finds a message in any script (%#)', async (text, query, marks) => {
  const { service, chat } = await startWorkingChat()
  await chat.steer(text)
  const { hits } = await service.act('search.query', { text: query })
  expect(hits).toMatchObject([{ chatId: chat.chatId, seq: 2, role: 'user' }])
  expect(getMarkedTexts(hits[0])).toEqual(marks)
})

it('accepts any input as a query, and finds any message by its own text', async () => {
  const { chat } = await startWorkingChat()
  const syntaxTokens = fc.constantFrom(
    '"',
    '*',
    ':',
    '^',
    '(',
    ')',
    '-',
    '+',
    ' OR ',
    ' NEAR(',
    'chat:',
    '\0',
    '½',
    'ﷺ',
    ' ',
  )
  const queryParts = fc.array(fc.oneof(syntaxTokens, fc.string({ unit: 'binary' }), fc.string({ unit: 'grapheme' })))
  let seq = 1
  await fc.assert(
    fc.property(queryParts, async (parts) => {
      const text = `x ${parts.join('')}`
      await chat.steer(text)
      seq++
      expect((await chat.act('search.query', { text })).hits).toContainEqual(expect.objectContaining({ seq }))
    }),
  )
})

it('searches one chat or all chats with pagination, excluding queued messages and deleted chats', async () => {
  const service = await startService()
  const firstChat = await service.openChat('needle')
  const secondChat = await service.openChat('On it.')
  await Promise.all(Array.from({ length: 140 }, (_, index) => secondChat.steer(`needle${index}`)))
  await firstChat.queue('needle in the queue')
  const firstPage = await service.act('search.query', { text: 'needle' })
  const secondPage = await service.act('search.query', { text: 'nee', before: firstPage.next })
  const lastPage = await service.act('search.query', { text: 'needle', before: secondPage.next })
  expect([firstPage.hits.length, secondPage.hits.length, lastPage.hits.length, lastPage.next]).toEqual([
    50,
    50,
    41,
    undefined,
  ])
  expect((await firstChat.act('search.query', { text: 'needle' })).hits).toHaveLength(1)
  for (const text of [firstChat.chatId, '', '"*"'])
    expect((await service.act('search.query', { text })).hits).toEqual([])

  await secondChat.act('chat.delete')
  expect((await service.act('search.query', { text: 'needle' })).hits).toMatchObject([{ chatId: firstChat.chatId }])
})

it('indexes messages that were written while the plugin was disabled', async () => {
  const { service } = await startWorkingChat({ config: { plugins: { search: false } } })
  service.configure({})
  await service.restart()
  expect((await service.act('search.query', { text: 'on it' })).hits).toHaveLength(1)
})

it('finds an imported message immediately', async () => {
  const service = await startService()
  const { chatId } = await service.act('import.chat', { key: 'k', createdAt: 1 })
  await service.act('import.add', {
    chatId,
    records: [{ kind: 'message', id: 'm', role: 'agent', text: 'old', at: 1 }],
  })
  expect((await service.act('search.query', { text: 'old' })).hits).toMatchObject([{ chatId, seq: 1 }])
})

it('returns one hit for a long message with terms in different parts, and none after its chat is deleted', async () => {
  const { service, chat } = await startWorkingChat()
  const filler = 'filler '.repeat(20_000)
  for (const text of [`alpha ${filler}omega ${filler}`, 'omega alpha', `${filler}alpha`]) await chat.steer(text)
  const searchSeqs = async (text, options) =>
    (await service.act('search.query', { text, ...options })).hits.map(({ seq }) => seq)
  expect(await searchSeqs('alpha omeg')).toEqual([3, 2])
  expect(await searchSeqs('filler', { chatId: chat.chatId })).toEqual([4, 2])
  expect(await searchSeqs('filler', { chatId: (await service.openChat()).chatId })).toEqual([])
  const { hits } = await service.act('search.query', { text: 'omega' })
  expect(hits.map(getMarkedTexts)).toEqual([['omega'], ['omega']])
  await chat.act('chat.delete')
  await (await service.openChat()).steer(`beta ${filler}`)
  expect([await searchSeqs('alpha'), await searchSeqs('beta filler')]).toEqual([[], [1]])
})

it('splits a long message at word boundaries, so that every phrase is complete in some part', async () => {
  const phraseParts = fc.array(fc.constantFrom('word', 'é', ' ', '-', '连', '🎉', '𠮷'), {
    minLength: 1,
    maxLength: 30,
  })
  const extractTerms = (text) => Array.from(tokenizeText(text), ({ term }) => term)
  await fc.assert(
    fc.property(phraseParts, fc.integer({ min: 7900, max: 8050 }), (parts, offset) => {
      const phrase = parts.join('')
      const text = `${' '.repeat(offset)}${phrase}${' '.repeat(1000 - phrase.length)}${phrase} ${'x '.repeat(200)}`
      const partTexts = Array.from({ length: countParts(text) }, (_, partIndex) => getPartText(text, partIndex))
      expect(extractTerms(partTexts[0].slice(0, offset + 1000))).toEqual(extractTerms(phrase))
      expect(new Set(partTexts.flatMap(extractTerms))).toEqual(new Set(extractTerms(text)))
    }),
  )
})
