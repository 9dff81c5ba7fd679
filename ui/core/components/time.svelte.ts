import { createSubscriber } from 'svelte/reactivity'
import { firstPaint } from './first-paint.svelte.ts'

const MINUTE_MS = 60_000
const DAY_MS = 24 * 60 * MINUTE_MS

const createIntervalSubscriber = (intervalMs: number): (() => void) =>
  createSubscriber((update) => {
    const timer = setInterval(update, intervalMs)
    return () => clearInterval(timer)
  })
const subscribeToSeconds = createIntervalSubscriber(1000)
const subscribeToHalfMinutes = createIntervalSubscriber(MINUTE_MS / 2)

/** `Date.now()` as a reactive value that updates every 30 seconds. */
export function getCurrentTime(): number {
  subscribeToHalfMinutes()
  return Date.now()
}

/** The first `Intl.DateTimeFormat` loads locale data, which is as slow as rendering a chat, so it is deferred. */
function createLazyFormatter(options: Intl.DateTimeFormatOptions): (timestamp: number) => string {
  let formatter: Intl.DateTimeFormat | undefined
  return (timestamp) => {
    if (!firstPaint.isDone) return ''
    formatter ??= new Intl.DateTimeFormat(undefined, options)
    return formatter.format(timestamp)
  }
}

export const formatTime = createLazyFormatter({ timeStyle: 'short' })
export const formatDateTime = createLazyFormatter({ dateStyle: 'medium', timeStyle: 'short' })
const formatShortDate = createLazyFormatter({ month: 'short', day: 'numeric' })
const formatLongDate = createLazyFormatter({ dateStyle: 'full' })

export const getStartOfDay = (timestamp: number): number => new Date(timestamp).setHours(0, 0, 0, 0)
const countDaysSince = (timestamp: number): number =>
  Math.round((getStartOfDay(getCurrentTime()) - getStartOfDay(timestamp)) / DAY_MS)

export const formatDayName = (timestamp: number): string =>
  ['Today', 'Yesterday'][countDaysSince(timestamp)] ?? formatLongDate(timestamp)
export const formatTimeOrDate = (timestamp: number): string =>
  countDaysSince(timestamp) === 0 ? formatTime(timestamp) : formatShortDate(timestamp)

export function formatTimeAgo(timestamp: number): string {
  const minutes = Math.floor((getCurrentTime() - timestamp) / MINUTE_MS)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes} min ago`
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : formatShortDate(timestamp)
}

export function formatDuration(durationMs: number): string {
  const minutes = Math.floor(durationMs / MINUTE_MS)
  if (minutes < 60) return minutes < 1 && durationMs > 0 ? `${Math.ceil(durationMs / 1000)} s` : `${minutes} min`
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`
}

const padToTwoDigits = (value: number): string => String(value).padStart(2, '0')

/** The time until `timestamp` as `2:41`, `1:02:41` or `3 d 4 h`. Reactive: updates every second. */
export function formatCountdown(timestamp: number): string {
  subscribeToSeconds()
  const seconds = Math.max(0, Math.ceil((timestamp - Date.now()) / 1000))
  const hours = Math.floor(seconds / 3600)
  if (hours >= 24) return `${Math.floor(hours / 24)} d ${hours % 24} h`
  const minutes = Math.floor(seconds / 60) % 60
  return `${hours ? `${hours}:${padToTwoDigits(minutes)}` : minutes}:${padToTwoDigits(seconds % 60)}`
}
