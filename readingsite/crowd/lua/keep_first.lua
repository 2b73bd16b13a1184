-- KEYS  where it is kept
-- ARGV  a value, and its life in seconds
-- Returns the first value that was given.
redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', ARGV[2])
return redis.call('GET', KEYS[1])
