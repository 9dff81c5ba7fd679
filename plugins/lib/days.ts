// Days are in the service's local time zone, formatted as `YYYY-MM-DD`.

const padTwoDigits = (value: number): string => String(value).padStart(2, '0')

export function formatDay(timestamp: number): string {
  const date = new Date(timestamp)
  return `${date.getFullYear()}-${padTwoDigits(date.getMonth() + 1)}-${padTwoDigits(date.getDate())}`
}

/**
 * Returns the start of the day `dayOffset` days from `timestamp`. Uses calendar arithmetic because of daylight saving
 * time.
 */
export function getMidnight(timestamp: number, dayOffset: number): number {
  const date = new Date(timestamp)
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + dayOffset).getTime()
}

export function* splitByDay(startTime: number, endTime: number): Generator<[day: string, ms: number]> {
  for (let start = startTime; start < endTime; start = getMidnight(start, 1)) {
    yield [formatDay(start), Math.min(endTime, getMidnight(start, 1)) - start]
  }
}
