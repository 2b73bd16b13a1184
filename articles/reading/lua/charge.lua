-- Charges a visitor's readings to the cursor of the reader that they have signed in as.
-- It remembers what it charged, so that a retry after SQL failed is not charged again.
-- KEYS  the reader's cursor, the seconds charged so far by reading
-- ARGV  now_ms, the cursor that SQL has saved, then for each reading, oldest first: id, opened_ms, seconds
-- Returns the new cursor, then for each reading the seconds that the clock had room for.
local cursor_key, charged = KEYS[1], KEYS[2]
local GRACE_MS, CURSOR_LIFE_MS = 2000, 86400000
local now = tonumber(ARGV[1])
local cursor = math.max(tonumber(redis.call('GET', cursor_key)) or 0, tonumber(ARGV[2]))
local reply = { 0 }
for i = 3, #ARGV, 3 do
  local reading, opened, seconds = ARGV[i], tonumber(ARGV[i + 1]), tonumber(ARGV[i + 2])
  local before = math.min(seconds, tonumber(redis.call('HGET', charged, reading)) or 0)
  local from = math.max(cursor, opened + before * 1000)
  local credit = math.max(0, math.min(seconds - before, math.floor((now + GRACE_MS - from) / 1000)))
  if credit > 0 then
    cursor = from + credit * 1000
    redis.call('HINCRBY', charged, reading, credit)
  end
  reply[#reply + 1] = before + credit
end
redis.call('PEXPIRE', charged, CURSOR_LIFE_MS)
redis.call('SET', cursor_key, string.format('%d', cursor), 'PX', CURSOR_LIFE_MS)
reply[1] = cursor
return reply
