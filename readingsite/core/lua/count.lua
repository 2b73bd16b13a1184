-- Counts one more against a limit.
-- KEYS  the count
-- ARGV  its life in seconds
-- Returns the count.
local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
return count
