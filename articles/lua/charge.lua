-- Charges a visitor's readings to the cursor of the reader that they have signed in as.
-- KEYS  the reader's cursor
-- ARGV  now_ms, the cursor that SQL has saved, then for each reading, oldest first: opened_ms, seconds
-- Returns the new cursor, then for each reading the seconds that the clock had room for.
local GRACE_MS, CURSOR_LIFE_MS = 2000, 86400000
local now = tonumber(ARGV[1])
local cursor = math.max(tonumber(redis.call('GET', KEYS[1])) or 0, tonumber(ARGV[2]))
local reply = { 0 }
for i = 3, #ARGV, 2 do
  local from = math.max(cursor, tonumber(ARGV[i]))
  local credit = math.max(0, math.min(tonumber(ARGV[i + 1]), math.floor((now + GRACE_MS - from) / 1000)))
  if credit > 0 then cursor = from + credit * 1000 end
  reply[#reply + 1] = credit
end
redis.call('SET', KEYS[1], string.format('%d', cursor), 'PX', CURSOR_LIFE_MS)
reply[1] = cursor
return reply
