-- KEYS  terms, free, owners, held, hold times
-- ARGV  the most that may be returned
-- Returns the readers who have a unit: all of them, or none if there are more.
if redis.call('HLEN', KEYS[3]) > tonumber(ARGV[1]) then return {} end
return redis.call('HKEYS', KEYS[3])
