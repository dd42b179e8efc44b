"""What flightlake accepts. Each limit lies well above what a real recorder writes."""

FILE_BYTES = 4 * 2**30
COLUMNS = 10_000
FASTEST_HZ = 1000
SLOWEST_HZ = 0.1
# Of one unbroken stretch of recording on its even grid: more than a day at 100 Hz.
SAMPLES = 10_000_000
