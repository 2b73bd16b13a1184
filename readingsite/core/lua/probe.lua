-- Writes through a key held in a local, as the site's other scripts do. Some proxies refuse that.
-- KEYS  a key that nothing reads
local key = KEYS[1]
return redis.call('SET', key, 1, 'PX', 1)
